#include "formats/import.h"

#include <sys/stat.h>

#include "base/bounds.h"
#include "binary/names/demangle.h"
#include "resolve/resolver.h"

void import_symbol(struct builder *builder, struct function *function, struct str symbol)
{
	SCOPED(strbuf_deinit) struct strbuf demangled = {0};
	if (demangle(symbol, &demangled)) {
		function->name = builder_string(builder, strbuf_str(&demangled));
		function->linkage_name = builder_string(builder, symbol_base_name(symbol));
	} else {
		function->name = builder_string(builder, symbol);
	}
}

static bool is_kernel(struct str path)
{
	struct str name = str_basename(path);
	return str_starts_with(name, STR("[kernel")) || str_starts_with(name, STR("vmlinux")) ||
	       str_ends_with(name, STR(".ko")) ||
	       (str_equal(name, STR("kernel")) && str_find(path, STR("/boot/")));
}

uint32_t import_frame(struct builder *builder, struct function function, struct frame frame)
{
	const struct profile *profile = builder->profile;
	if (str_equal(profile_str(profile, function.name), STR(TRUNCATED_NAME))) {
		uint32_t stack = builder_truncated_stack(builder);
		return profile->stacks.data[stack].frame;
	}
	if (is_kernel(profile_str(profile, profile->modules.data[function.module].path)))
		frame.kind = FRAME_KERNEL;
	frame.function = builder_function(builder, function);
	return builder_frame(builder, frame);
}

uint32_t import_script_frame(struct builder *builder, uint32_t name, uint32_t file, uint32_t line)
{
	uint32_t module = builder_module(builder, profile_str(builder->profile, file), STR(""));
	return import_frame(builder,
			    (struct function){.name = name, .module = module, .file = file, .line = line},
			    (struct frame){.file = file, .line = line});
}

void import_sample(struct builder *builder, struct sample sample, unsigned decimals)
{
	if (decimals)
		builder_use_fractions(builder, sample.metric);
	else if (builder->profile->metrics.data[sample.metric].decimals &&
		 __builtin_mul_overflow(sample.weight, FRACTION_SCALE, &sample.weight))
		builder_fail(builder, error_new("a count above 9.2e12 cannot be mixed with fractional ones"));
	builder_add_sample(builder, sample);
}

void import_mark_truncated(struct builder *builder, size_t first_sample)
{
	if (!builder->truncated_stack)
		return;
	struct profile *profile = builder->profile;
	AUTO(free) bool *is_cut = xcalloc(profile->stacks.len, sizeof *is_cut);
	is_cut[builder->truncated_stack] = true;
	for (size_t i = builder->truncated_stack + 1; i < profile->stacks.len; i++)
		is_cut[i] = is_cut[profile->stacks.data[i].parent];
	for (size_t i = first_sample; i < profile->samples.len; i++)
		if (is_cut[profile->samples.data[i].stack])
			profile->samples.data[i].end = END_CUT;
}

struct resolver *import_resolver(struct builder *builder, const struct read_options *options,
				 uint16_t machine)
{
	const struct resolver_options resolving = {.paths = &options->paths,
						   .machine = machine,
						   .addresses = options->addresses,
						   .progress = options->progress};
	return resolver_create(builder, &resolving);
}

void import_warn_if_rebuilt(const struct source *source, struct str binary, struct builder *builder)
{
	AUTO(free) char *path = xasprintf("%.*s", STR_ARG(binary));
	struct stat profile, file;
	if (!source->options->paths.sysroot && stat(source->path, &profile) == 0 && stat(path, &file) == 0 &&
	    file.st_mtime > profile.st_mtime)
		builder_warn(builder,
			     "%s is newer than %s, which has no build id for it; its names may be wrong",
			     path, source->path);
}

struct error *import_whole_input(struct input *input, struct str *bytes)
{
	*bytes = input_peek(input, MAX_WHOLE_BYTES + 1);
	return bytes->len > MAX_WHOLE_BYTES ? input_peek_all(input, bytes) : NULL;
}

void import_warn_cut_short(struct builder *builder, const char *path)
{
	builder_warn_unfinished(builder, error_new("%s is cut short", path), "showing what is there");
}
