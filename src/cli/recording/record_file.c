#include "cli/recording/record_file.h"

#include <errno.h>

static struct error *with_remedy(struct error *err, const char *remedy)
{
	AUTO(error_destroy) struct error *cause = err;
	if (!cause)
		return NULL;
	err = error_new("%s; %s", cause->message, remedy);
	err->errnum = cause->errnum;
	return err;
}

struct error *record_file_init(struct record_file *file, const char *path, bool is_private,
			       const struct caller *caller)
{
	*file = (struct record_file){.path = path, .caller = caller};
	TRY(caller_enter(caller));
	struct error *err = (is_private ? output_init_private : output_init)(&file->output, path);
	caller_leave(caller);
	TRY(with_remedy(err, "name another place with -o"));
	if (isatty(fileno(file->output.file)))
		return error_usage("a profile is binary; name a file with -o");
	file->is_regular = file->output.temporary;
	file->writer = cairn_writer_create(file->output.file);
	return NULL;
}

void record_file_deinit(struct record_file *file)
{
	if (!file->caller)
		return;
	if (file->writer)
		cairn_writer_destroy(file->writer);
	AUTO(error_destroy) struct error *err = caller_enter(file->caller);
	if (err) /* better to leave it than to delete as root where the caller chooses */
		free(TAKE(file->output.temporary));
	output_deinit(&file->output);
	caller_leave(file->caller);
}

static struct error *take_name(struct output *output)
{
	AUTO(free) char *old = xasprintf("%s.old", output->path);
	if (rename(output->path, old) < 0 && errno != ENOENT)
		return error_errno("cannot keep %s as %s", output->path, old);
	if (rename(output->temporary, output->path) < 0)
		return error_errno("cannot write %s", output->path);
	free(TAKE(output->temporary));
	return NULL;
}

struct error *record_file_start(struct record_file *file)
{
	if (!file->is_regular)
		return NULL;
	TRY(caller_enter(file->caller));
	struct error *err = take_name(&file->output);
	caller_leave(file->caller);
	return with_remedy(err, "name another place with -o");
}

static struct error *explain(const struct record_file *file, struct error *err)
{
	bool has_started = !file->output.temporary && file->is_regular;
	return with_remedy(error_wrap(err, "%s", file->path),
			   has_started
				   ? "what was recorded until now stays readable; free some space, or use -o"
				   : "free some space, or name another place with -o");
}

struct error *record_file_flush(struct record_file *file, struct profile *profile)
{
	struct error *err = cairn_writer_flush(file->writer, profile);
	profile->samples.len = profile->freed_blocks.len = profile->calls.len = 0;
	return explain(file, err);
}

struct error *record_file_finish(struct record_file *file, const struct profile *profile)
{
	return explain(file, cairn_writer_finish(file->writer, profile));
}
