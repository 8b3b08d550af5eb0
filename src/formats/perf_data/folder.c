#include "formats/perf_data/folder.h"

#include <errno.h>
#include <sys/param.h>

enum { STEP_BYTES = 64 << 10 };

typedef VEC(struct perf_file) file_vec;

static void open_files(const char *folder, struct perf_file model, file_vec *files, struct builder *builder)
{
	for (unsigned number = 0;; number++) {
		AUTO(free) char *path = xasprintf("%s/" PERF_FOLDER_HEADER ".%u", folder, number);
		struct error *err = input_open(path, &model.input);
		if (!err) {
			vec_push(files, model);
		} else if (err->errnum == ENOENT && number) {
			error_destroy(err);
			return;
		} else {
			builder_warn_unfinished(builder, err,
						"samples of 'perf record --threads' are missing");
			return;
		}
	}
}

static struct perf_file *furthest_behind(const file_vec *files)
{
	struct perf_file *behind = NULL;
	vec_foreach (file, files)
		if (input_peek(file->input, 1).len && (!behind || file->latest < behind->latest))
			behind = file;
	return behind;
}

static void step(struct perf_file *file, struct builder *builder)
{
	uint64_t ahead = MIN(input_peek(file->input, STEP_BYTES).len, STEP_BYTES);
	struct error *err = perf_file_read(file, input_offset(file->input) + ahead);
	if (err)
		input_skip(file->input, UINT64_MAX);
	builder_warn_unfinished(builder, err, "showing the samples before that");
}

/* There are no marks of rounds, but one CPU's records are nearly in order. So whatever is earlier than every
 * file had got some steps ago cannot be overtaken. */
void perf_folder_read(const char *folder, struct perf_header *header, struct record_order *order,
		      struct builder *builder)
{
	AUTO_VEC file_vec files = {0};
	open_files(folder, (struct perf_file){.header = header, .order = order}, &files, builder);
	uint64_t safe = 0, steps = 0;
	for (struct perf_file *file; (file = furthest_behind(&files)); step(file, builder)) {
		if (++steps % files.len)
			continue;
		record_order_release(order, safe);
		safe = file->latest;
	}
	record_order_finish(order);
	vec_foreach (file, &files) {
		input_destroy(file->input);
		perf_file_deinit(file);
	}
}
