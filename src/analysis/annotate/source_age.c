#include "analysis/annotate/source_age.h"

#include <fcntl.h>

#include "base/strbuf.h"
#include "binary/elf/image.h"
#include "binary/locate/search.h"

#define CONSEQUENCE ", so costs may stand beside the wrong lines"

static cost_t modified_at(const struct stat *status)
{
	return (cost_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec;
}

static bool is_newer_than_recording(const struct profile *profile, const struct stat *status)
{
	int64_t first, last;
	if (profile->wall_zero && profile_time_span(profile, &first, &last))
		return modified_at(status) > (cost_t)profile->wall_zero + first;
	return profile->input_time && modified_at(status) > profile->input_time;
}

/* False if either has no build id to compare. */
static bool compare_build_ids(const struct profile *profile, const struct module *module, bool *is_same)
{
	const char *path = profile_string(profile, module->path);
	int fd = module->build_id ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	AUTO(image_destroy) struct image *image = NULL;
	AUTO(error_destroy)
	struct error *error = fd < 0 ? NULL : image_from_fd(fd, path, IMAGE_COPIED, &image);
	if (error || !image || !image->build_id.len)
		return false;
	SCOPED(strbuf_deinit) struct strbuf recorded = {0};
	strbuf_add_from_hex(&recorded, profile_str(profile, module->build_id));
	*is_same = build_id_matches(strbuf_str(&recorded), image->build_id);
	return true;
}

enum binary_age { BINARY_UNKNOWN, BINARY_CURRENT, BINARY_OLDER_THAN_SOURCE, BINARY_REBUILT };

static enum binary_age examine_binary(const struct profile *profile, const struct module *module,
				      const struct stat *source)
{
	struct stat binary;
	if (stat(profile_string(profile, module->path), &binary) < 0 || !S_ISREG(binary.st_mode))
		return BINARY_UNKNOWN;
	bool is_same;
	if (!compare_build_ids(profile, module, &is_same))
		is_same = !is_newer_than_recording(profile, &binary);
	if (!is_same)
		return BINARY_REBUILT;
	return modified_at(source) > modified_at(&binary) ? BINARY_OLDER_THAN_SOURCE : BINARY_CURRENT;
}

/* For each module, whether the file was compiled into it. A script is not: it is read when it runs. */
static bool *find_modules(const struct profile *profile, uint32_t file)
{
	bool *has_file = xcalloc(profile->modules.len, sizeof *has_file);
	vec_foreach (frame, &profile->frames) {
		const struct function *function = &profile->functions.data[frame->function];
		if ((frame->file ? frame->file : function->file) == file && frame->kind != FRAME_SCRIPT)
			has_file[function->module] = true;
	}
	return has_file;
}

char *source_staleness(const struct profile *profile, uint32_t file, const char *path,
		       const struct stat *status)
{
	AUTO(free) bool *has_file = find_modules(profile, file);
	bool is_vouched_for = false;
	for (uint32_t i = 1; i < profile->modules.len; i++) {
		enum binary_age age = has_file[i] ? examine_binary(profile, &profile->modules.data[i], status)
						  : BINARY_UNKNOWN;
		const char *name = profile_module_name(profile, i);
		if (age == BINARY_OLDER_THAN_SOURCE)
			return xasprintf("%s has changed since %s was built" CONSEQUENCE, path, name);
		if (age == BINARY_REBUILT)
			return xasprintf(
				"%s %s changed since the recording, and %s has been rebuilt" CONSEQUENCE,
				path, is_newer_than_recording(profile, status) ? "has" : "may have", name);
		is_vouched_for |= age == BINARY_CURRENT;
	}
	if (!is_vouched_for && is_newer_than_recording(profile, status))
		return xasprintf("%s has changed since the recording" CONSEQUENCE, path);
	return NULL;
}
