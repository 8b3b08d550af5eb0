/* One search for an ELF file. Places are tried in order, and once a file is found the rest are passed over.
 */
#pragma once

#include "binary/locate/locator.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

struct search {
	const struct locator *locator;
	struct str build_id; /* what the file must have, unless this is empty */
	/* Why the image will not do although its build id would, or NULL. */
	struct error *(*check)(const struct search *search, struct image *image);
	const void *context;
	struct image *found;
	struct error *refusal; /* why the first file that was there would not do */
};

/* These three take their last argument over. */
void search_image(struct search *search, struct image *image);
void search_path(struct search *search, const struct file_view *view, char *path);
/* A path on the recorded machine. */
void search_recorded_path(struct search *search, char *path);

/* Below each --debug-dir: the whole path, and then its last part. */
void search_debug_dirs(struct search *search, struct str path, const char *suffix);
/* .build-id/ab/cdef followed by `suffix`, or in perf's cache by `cache_file`. */
void search_build_id_trees(struct search *search, const char *suffix, const char *cache_file);

/* Allows for perf, which pads or cuts every build id to 20 bytes. */
bool build_id_matches(struct str recorded, struct str actual);
/* Where perf's build-id cache would hold `file`, such as "/elf"; NULL if nowhere. The caller frees it. */
char *perf_cache_path(struct str build_id, const char *file);
