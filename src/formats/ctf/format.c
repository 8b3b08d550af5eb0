#include "formats/ctf/folders.h"

static enum fit sniff(struct str head)
{
	return metadata_style(head) == NOT_METADATA ? FIT_NONE : FIT_CERTAIN;
}

/* A trace may lie at any depth. */
static enum fit sniff_folder(const char *path)
{
	(void)path;
	return FIT_POSSIBLE;
}

static struct error *read_ctf(const struct source *source, struct builder *builder)
{
#if CAIRN_CTF
	return ctf_read_folders(source, builder);
#else
	(void)builder;
	return error_new(
		"%s: this would be read as a CTF trace, but Cairn was built with CAIRN_CTF=OFF.\n"
		"Build it with libbabeltrace2, or have the trace converted with 'cairn convert --to cairn'",
		source->path);
#endif
}

const struct format ctf_format = {
	.name = "ctf",
	.description = "a Common Trace Format folder, from LTTng, ESMF, OTF2, perf or another tracer",
	.sniff = sniff,
	.sniff_folder = sniff_folder,
	.read = read_ctf,
};
