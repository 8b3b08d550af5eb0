#include "resolve/modules/module_warnings.h"

#include "base/strbuf.h"

#define FILES_LISTED 3

void warn_about_module(struct builder *builder, const struct code_module *module)
{
	vec_foreach (open, &module->symbolizer.sources)
		if (module->has_frames && open->state && open->source->warnings)
			vec_foreach (warning, &open->source->warnings(open->state)->items)
				builder_warn(builder, "%s", warning->ptr);
}

static void warn_about_files(struct builder *builder, const struct modules *modules)
{
	const struct profile *profile = builder->profile;
	SCOPED(strset_deinit) struct strset paths = {0};
	vec_foreach (module, &modules->all) {
		const struct module *entry = &profile->modules.data[module->in_profile];
		bool is_trampoline =
			str_equal(profile_str(profile, entry->path), STR("[uprobes]")); /* has no file */
		if (module->kind == CODE_FILE && entry->state == MODULE_MISSING && !is_trampoline)
			strset_add(&paths, profile_str(profile, entry->path));
	}
	SCOPED(strbuf_deinit) struct strbuf list = {0};
	for (size_t i = 0; i < paths.items.len && i < FILES_LISTED; i++)
		strbuf_printf(&list, "%s%s", i ? ", " : "", paths.items.data[i].ptr);
	if (paths.items.len > FILES_LISTED)
		strbuf_printf(&list, " and %zu more", paths.items.len - FILES_LISTED);
	if (list.len)
		builder_warn(builder, MISSING_FILES_WARNING "%s: the file that ran was not found%s",
			     strbuf_cstr(&list),
			     modules->options.live ? "" : "; point --sysroot or --debug-dir at a copy");
}

static void warn_about_generated_code(struct builder *builder, const struct modules *modules)
{
	const struct profile *profile = builder->profile;
	vec_foreach (module, &modules->all) {
		if (module->kind != CODE_GENERATED || !module->in_profile || module->is_plumbing ||
		    profile->modules.data[module->in_profile].state != MODULE_STRIPPED)
			continue;
		builder_warn(
			builder,
			"generated code has no names, unless its runtime writes a perf map or a jitdump: "
			"Node.js does with --perf-basic-prof, and Java with "
			"-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer");
	}
}

void warn_about_missing_names(struct builder *builder, const struct modules *modules)
{
	warn_about_files(builder, modules);
	warn_about_generated_code(builder, modules);
}
