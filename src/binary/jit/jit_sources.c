/* Names from the files that JIT compilers write for profilers. The state of each is a struct jit_symbols. */
#include "binary/jit/jit.h"
#include "binary/sources.h"

static void *open_jitdump(const struct code_origin *origin)
{
	return jit_symbols_create(origin->paths, origin->pid, origin->live);
}

static void *open_perf_map(const struct code_origin *origin)
{
	struct jit_symbols *jit = jit_symbols_create(origin->paths, origin->pid, origin->live);
	jit_symbols_add_map(jit);
	return jit;
}

static void close_jit(void *jit)
{
	jit_symbols_destroy(jit);
}

/* A runtime announces its jitdump by mapping it: jit-PID.dump. */
static bool is_jitdump(struct str path)
{
	return str_starts_with(str_basename(path), STR("jit-")) && str_ends_with(path, STR(".dump"));
}

static void add_jitdump(void *jit, const struct code_mapping *mapping)
{
	jit_symbols_add_dump(jit, mapping->path);
}

static void refresh(void *jit)
{
	jit_symbols_refresh(jit);
}

static void look_up(void *jit, struct symbol_query *queries, size_t count)
{
	for (struct symbol_query *query = queries; query < queries + count; query++) {
		if (query->frame_count)
			continue;
		query->frames = jit_symbols_lookup(jit, query->address, query->time);
		query->frame_count = query->frames != NULL;
	}
}

static const struct strset *warnings(void *jit)
{
	return jit_symbols_warnings(jit);
}

const struct symbol_source jitdump_source = {.kind = CODE_GENERATED,
					     .open = open_jitdump,
					     .lookup = look_up,
					     .close = close_jit,
					     .is_announced_by = is_jitdump,
					     .map = add_jitdump,
					     .refresh = refresh,
					     .warnings = warnings};

const struct symbol_source perf_map_source = {.kind = CODE_GENERATED,
					      .open = open_perf_map,
					      .lookup = look_up,
					      .close = close_jit,
					      .refresh = refresh,
					      .warnings = warnings};
