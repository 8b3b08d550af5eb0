/* A .cpuprofile file, as Node.js, Deno and Chrome's developer tools save it. */
#include "formats/format.h"
#include "formats/import.h"
#include "formats/v8/profile.h"

static enum fit sniff(struct str head)
{
	if (json_sniff_key(head, "nodes") == JSON_ARRAY)
		return str_find(head, STR("\"callFrame\"")) ? FIT_CERTAIN : FIT_NONE;
	if (json_sniff_key(head, "head") == JSON_OBJECT)
		return str_find(head, STR("\"functionName\"")) ? FIT_CERTAIN : FIT_NONE;
	bool nodes_come_later = json_sniff_key(head, "timeDeltas") == JSON_ARRAY ||
				(json_sniff_key(head, "startTime") && json_sniff_key(head, "samples"));
	return nodes_come_later ? FIT_LIKELY : FIT_NONE;
}

static struct error *read_cpuprofile(const struct source *source, struct builder *builder)
{
	SCOPED(v8_profile_deinit) struct v8_profile profile = {0};
	SCOPED(json_reader_deinit) struct json_reader json;
	json_reader_init(&json, source->input);
	json_foreach_member (&json, member)
		v8_profile_read_member(&profile, builder, &json, member.key);
	TRY(json_reader_finish(&json));
	if (json.cut_short)
		import_warn_cut_short(builder, source->path);
	return error_wrap(v8_profile_add_samples(&profile, builder, 0), "%s", source->path);
}

const struct format cpuprofile_format = {
	.name = "cpuprofile",
	.description = "V8's CPU profiles, from Node.js and Chrome",
	.sniff = sniff,
	.read = read_cpuprofile,
};
