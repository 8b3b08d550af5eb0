#include "resolve/naming/symbolizer.h"

#include "binary/sources.h"
#include "resolve/naming/untabled_source.h"

const struct symbol_source *const symbol_sources[] = {
	&go_source,	  /* before DWARF, which is slower and knows no more */
	&elf_source,	  /* DWARF, symbol tables and PLT stubs */
	&untabled_source, /* after those, whose guesses it corrects */
	&kallsyms_source, /* Linux, its modules and its BPF programs */
	&jitdump_source,  /* before the map, which has neither times nor lines */
	&perf_map_source, NULL,
};

void symbolizer_init(struct symbolizer *symbolizer, const struct symbol_source *const *table,
		     struct code_origin origin)
{
	*symbolizer = (struct symbolizer){.origin = origin};
	for (; *table; table++) {
		const struct symbol_source *source = *table;
		if (source->kind != origin.kind)
			continue;
		void *state = source->is_announced_by ? NULL : source->open(&origin);
		vec_push(&symbolizer->sources, (struct open_source){source, state});
	}
}

void symbolizer_init_for_binary(struct symbolizer *symbolizer, struct binary *binary)
{
	static const struct search_paths no_paths;
	symbolizer_init(symbolizer, symbol_sources,
			(struct code_origin){.kind = CODE_FILE, .paths = &no_paths, .binary = binary});
}

void symbolizer_deinit(struct symbolizer *symbolizer)
{
	vec_foreach (open, &symbolizer->sources)
		if (open->state && open->source->close)
			open->source->close(open->state);
	vec_deinit(&symbolizer->sources);
}

bool is_announcement(const struct symbol_source *const *table, struct str path)
{
	for (; *table; table++)
		if ((*table)->is_announced_by && (*table)->is_announced_by(path))
			return true;
	return false;
}

void symbolizer_map(struct symbolizer *symbolizer, const struct code_mapping *mapping)
{
	vec_foreach (open, &symbolizer->sources) {
		const struct symbol_source *source = open->source;
		if (source->is_announced_by && !source->is_announced_by(mapping->path))
			continue;
		if (source->is_announced_by && !open->state)
			open->state = source->open(&symbolizer->origin);
		if (open->state && source->map)
			source->map(open->state, mapping);
	}
}

void symbolizer_refresh(struct symbolizer *symbolizer)
{
	vec_foreach (open, &symbolizer->sources)
		if (open->state && open->source->refresh)
			open->source->refresh(open->state);
}

void symbolizer_lookup(struct symbolizer *symbolizer, struct symbol_query *queries, size_t count)
{
	vec_foreach (open, &symbolizer->sources)
		if (open->state)
			open->source->lookup(open->state, queries, count);
}

enum module_state symbolizer_module_state(struct symbolizer *symbolizer)
{
	enum module_state best = MODULE_UNEXAMINED;
	vec_foreach (open, &symbolizer->sources) {
		if (!open->state || !open->source->module_state)
			continue;
		enum module_state state = open->source->module_state(open->state);
		best = best == MODULE_UNEXAMINED || state < best ? state : best;
	}
	return best;
}

void *symbolizer_source_state(const struct symbolizer *symbolizer, const struct symbol_source *source)
{
	vec_foreach (open, &symbolizer->sources)
		if (open->source == source)
			return open->state;
	return NULL;
}
