/* Names for Linux from kallsyms, with lines and inlined frames where its files have DWARF. An address that
 * has no name is called after the mapping that holds it. */
#include "base/clock.h"
#include "binary/kernel/kernel.h"
#include "binary/kernel/kernel_files.h"
#include "binary/names/warnings.h"
#include "binary/sources.h"

#define KERNEL_NAME "[kernel.kallsyms]"
/* Modules and BPF programs come and go during a long recording. */
#define LIST_LIFETIME_NS (600 * NS_PER_SECOND)

struct kallsyms {
	const struct search_paths *paths;
	struct kernel_request request;
	VEC(struct code_mapping) mappings; /* their strings are in the arena */
	struct arena arena;
	int64_t sought_at;		/* 0 until the symbols are first needed */
	struct kernel_symbols *symbols; /* NULL if there are none */
	struct error *failure;		/* why not, until a lookup makes that worth a warning */
	struct kernel_files files;
	struct strset warnings;
};

static void *open_kallsyms(const struct code_origin *origin)
{
	struct kallsyms *kernel = xcalloc(1, sizeof *kernel);
	kernel->paths = origin->paths;
	kernel->files = (struct kernel_files){.paths = origin->paths, .live = origin->live};
	kernel->request = (struct kernel_request){.live = origin->live, .build_id = STR("")};
	return kernel;
}

static void close_kallsyms(void *state)
{
	struct kallsyms *kernel = state;
	kernel_symbols_destroy(kernel->symbols);
	error_destroy(kernel->failure);
	kernel_files_deinit(&kernel->files);
	vec_deinit(&kernel->mappings);
	arena_deinit(&kernel->arena);
	strset_deinit(&kernel->warnings);
	free(kernel);
}

static struct str keep(struct kallsyms *kernel, struct str text)
{
	return (struct str){arena_copy(&kernel->arena, text), text.len};
}

static void seek_symbols(struct kallsyms *kernel)
{
	kernel_symbols_destroy(TAKE(kernel->symbols));
	kernel->sought_at = monotonic_ns();
	if (kernel->request.live && !kernel->request.build_id.len) {
		SCOPED(strbuf_deinit) struct strbuf id = {0};
		kernel_running_build_id(&id);
		kernel->request.build_id = keep(kernel, strbuf_str(&id));
	}
	kernel->failure = kernel_symbols_create(kernel->paths, &kernel->request, &kernel->symbols);
}

/* A file's addresses are looked up at its end, by when the list can have been read. */
static void start_reading(struct kallsyms *kernel)
{
	seek_symbols(kernel);
	if (kernel->symbols)
		kernel_symbols_read_ahead(kernel->symbols);
}

static void add_mapping(void *state, const struct code_mapping *mapping)
{
	struct kallsyms *kernel = state;
	struct code_mapping kept = *mapping;
	kept.path = keep(kernel, mapping->path);
	kept.build_id = keep(kernel, mapping->build_id);
	/* perf calls the kernel itself "[kernel.kallsyms]_text", and gives that symbol's address as the
	 * offset. */
	struct str anchor = kept.path;
	if (str_strip_prefix(&anchor, STR(KERNEL_NAME))) {
		kept.path = STR(KERNEL_NAME);
		kernel->request.build_id = kept.build_id;
		kernel->request.anchor = anchor;
		kernel->request.anchor_address = kept.offset;
		if (!kernel->request.live && !kernel->sought_at)
			start_reading(kernel);
	}
	vec_push(&kernel->mappings, kept);
}

/* Of those that hold the address, the one that starts last. */
static const struct code_mapping *mapping_at(const struct kallsyms *kernel, uint64_t address)
{
	const struct code_mapping *found = NULL;
	vec_foreach (mapping, &kernel->mappings)
		if (mapping->start <= address &&
		    (!mapping->size || address - mapping->start < mapping->size) &&
		    (!found || mapping->start >= found->start))
			found = mapping;
	return found;
}

static void find_module(const struct kallsyms *kernel, struct symbol_query *query)
{
	const struct code_mapping *mapping = query->frame_count ? NULL : mapping_at(kernel, query->address);
	query->module = mapping ? mapping->path : STR(KERNEL_NAME);
	query->module_build_id = mapping ? mapping->build_id : kernel->request.build_id;
	if (mapping)
		query->function_start = query->address - mapping->start;
}

static void ask_files(struct kallsyms *kernel, struct symbol_query *query)
{
	struct kernel_place place = {.build_id = query->module_build_id, .offset = query->function_start};
	if (kernel->symbols)
		place.symbol = kernel_symbols_find(kernel->symbols, query->address, &place.offset);
	if (!str_equal(query->module, STR(KERNEL_NAME))) {
		const struct code_mapping *mapping = mapping_at(kernel, query->address);
		bool is_own = mapping && !str_equal(mapping->path, STR(KERNEL_NAME));
		place.module = is_own ? mapping->path : query->module;
		place.build_id = is_own ? mapping->build_id : STR("");
	}
	kernel_files_lookup(&kernel->files, &place, query);
}

static void look_up(void *state, struct symbol_query *queries, size_t count)
{
	struct kallsyms *kernel = state;
	if (!kernel->sought_at ||
	    (kernel->request.live && monotonic_ns() - kernel->sought_at > LIST_LIFETIME_NS))
		seek_symbols(kernel);
	AUTO(error_destroy) struct error *err = TAKE(kernel->failure);
	if (err)
		warnings_add(&kernel->warnings, error_new("%s; kernel frames have no names", err->message));
	if (kernel->symbols)
		kernel_symbols_lookup(kernel->symbols, queries, count);
	arena_deinit(&kernel->files.answers);
	for (size_t i = 0; i < count; i++) {
		if (!queries[i].module.len)
			find_module(kernel, &queries[i]);
		ask_files(kernel, &queries[i]);
	}
}

static enum module_state module_state(void *state)
{
	const struct kallsyms *kernel = state;
	return kernel->symbols ? MODULE_SYMBOLS : MODULE_MISSING;
}

static const struct strset *warnings(void *state)
{
	return &((struct kallsyms *)state)->warnings;
}

const struct symbol_source kallsyms_source = {.kind = CODE_KERNEL,
					      .open = open_kallsyms,
					      .lookup = look_up,
					      .close = close_kallsyms,
					      .map = add_mapping,
					      .module_state = module_state,
					      .warnings = warnings};
