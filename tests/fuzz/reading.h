/* For the readers of profiles: reads one, and computes and exports what it gave. */
#pragma once

#include "analysis/tables/cost_table.h"
#include "formats/format.h"

static inline void use(const struct profile *profile)
{
	static FILE *nowhere;
	if (!nowhere)
		nowhere = fopen("/dev/null", "w");
	AUTO(view_destroy) struct view *view = NULL;
	AUTO(error_destroy) struct error *err = view_create(profile, &(struct view_options){0}, &view);
	if (err)
		return;
	SCOPED(cost_table_deinit) struct cost_table table;
	cost_table_init(&table, view, BY_FUNCTION, false);
	for (const struct format *const *format = formats; *format; format++)
		if ((*format)->write)
			error_destroy((*format)->write(view, &(struct write_options){0}, nowhere));
}

static inline void read_and_use(const struct format *format, const char *path, struct input *input)
{
	/* The inputs name files at random; none of this machine's should be opened for them. */
	static const struct read_options options = {.paths = {.sysroot = "/nonexistent"}};
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	AUTO(error_destroy)
	struct error *err =
		format->read(&(struct source){.path = path, .input = input, .options = &options}, &builder);
	AUTO(profile_destroy) struct profile *profile = NULL;
	if (!err)
		error_destroy(builder_finish(&builder, &profile));
	if (profile)
		use(profile);
}
