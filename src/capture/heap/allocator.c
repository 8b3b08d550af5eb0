#include "capture/heap/allocator.h"

#include "binary/contents.h"
#include "capture/calls/function_code.h"
#include "capture/heap/probe_protocol.h"
#include "capture/host/host_cpu.h"
#include "runtimes/common/file_symbols.h"

#define MOST_FUNCTIONS_OF_NEW 64

static const struct {
	const char *start; /* of the name, if it ends in '*' */
	enum allocator_role role;
	bool is_operator;
} functions[] = {
	{"malloc", ROLE_MALLOC, false},
	{"valloc", ROLE_MALLOC, false},
	{"pvalloc", ROLE_MALLOC, false},
	{"mallocx", ROLE_MALLOC, false},
	{"calloc", ROLE_CALLOC, false},
	{"realloc", ROLE_REALLOC, false},
	{"rallocx", ROLE_REALLOC, false},
	{"reallocarray", ROLE_REALLOCARRAY, false},
	{"memalign", ROLE_MEMALIGN, false},
	{"aligned_alloc", ROLE_MEMALIGN, false},
	{"posix_memalign", ROLE_POSIX_MEMALIGN, false},
	{"free", ROLE_FREE, false},
	{"dallocx", ROLE_FREE, false},
	{"sdallocx", ROLE_FREE, false},
	{"mmap", ROLE_MMAP, false},
	{"mremap", ROLE_MREMAP, false},
	{"munmap", ROLE_MUNMAP, false},
	{"_Znwm*", ROLE_NEW, true},
	{"_Znam*", ROLE_NEW, true},
	{"_ZdlPv*", ROLE_FREE, true},
	{"_ZdaPv*", ROLE_FREE, true},
};

struct symbol_search {
	const struct image *image;
	struct map plain, operators;
	uint64_t thrower;
	bool has_malloc, has_own_operators;
};

static bool is_function(struct str name, const char *pattern)
{
	struct str start = str_from(pattern);
	/* Neither a part such as "_Znwm.cold", nor placement new, which allocates nothing. */
	if (str_strip_suffix(&start, STR("*")))
		return str_starts_with(name, start) && !str_find_char(name, '.') &&
		       !str_ends_with(name, STR("mPv")) && !str_ends_with(name, STR("PvS_"));
	return str_equal(name, start);
}

/* Programs link jemalloc and mimalloc in under these prefixes. */
static struct str without_prefix(struct str name)
{
	static const char *const prefixes[] = {"je_", "_rjem_", "tc_", "mi_"};
	for (size_t i = 0; i < ARRAY_LEN(prefixes); i++)
		str_strip_prefix(&name, str_from(prefixes[i]));
	return name;
}

static void visit_symbol(void *context, const char *whole_name, struct file_symbol symbol)
{
	struct symbol_search *search = context;
	struct str name = without_prefix(str_from(whole_name));
	if (str_equal(name, STR("_Unwind_RaiseException")) && image_is_code(search->image, symbol.address))
		search->thrower = symbol.address;
	/* mimalloc has the arguments of its own aligned forms in another order. */
	bool is_misleading =
		str_starts_with(str_from(whole_name), STR("mi_")) && str_find(name, STR("align"));
	for (size_t i = 0; i < ARRAY_LEN(functions) && !is_misleading; i++) {
		if (!is_function(name, functions[i].start) || !image_is_code(search->image, symbol.address))
			continue;
		*map_slot(functions[i].is_operator ? &search->operators : &search->plain, symbol.address) =
			functions[i].role;
		search->has_malloc |= str_equal(str_from(whole_name), STR("malloc")) ||
				      str_equal(str_from(whole_name), STR("je_malloc")) ||
				      str_equal(str_from(whole_name), STR("_rjem_malloc"));
		search->has_own_operators |= name.ptr != whole_name || str_equal(name, STR("mallocx"));
	}
}

static void add_probes(struct allocator *allocator, const struct map *roles)
{
	vec_foreach (entry, &roles->entries) {
		*map_slot(&allocator->entries, entry->key) = entry->value;
		if (entry->value < ROLE_FREE && entry->value != ROLE_NEW)
			*map_slot(&allocator->returns, entry->key) = entry->value;
	}
}

/* A library reaches even its own functions through its PLT. 0 for one that it does not have. */
static uint64_t beyond_stub(struct binary *binary, uint64_t address)
{
	const char *target = binary_stub_target(binary, address).name;
	if (!target)
		return address;
	vec_foreach (symbol, &binary_code_symbols(binary)->symbols)
		if (strcmp(symbol->name, target) == 0)
			return symbol->address;
	return 0;
}

/* No exception can pass a uretprobe. So operator new has probes on its return instructions instead, and on
 * those of the functions that it jumps to. */
static void add_ends_of_new(struct allocator *allocator, const struct map *operators)
{
	SCOPED(map_deinit) struct map starts = {0};
	vec_foreach (entry, &operators->entries)
		if (entry->value == ROLE_NEW)
			map_number(&starts, entry->key);
	for (size_t i = 0; i < starts.entries.len && i < MOST_FUNCTIONS_OF_NEW; i++) {
		SCOPED(function_code_deinit) struct function_code code;
		if (!function_code_init(&code, &HOST_CPU, allocator->binary, starts.entries.data[i].key)) {
			allocator->misses_new = true;
			continue;
		}
		vec_foreach (exit, &code.exits) {
			uint64_t target = exit->target ? beyond_stub(allocator->binary, exit->target) : 0;
			if (exit->is_return && map_get(&allocator->entries, exit->address) == NO_ID)
				*map_slot(&allocator->entries, exit->address) = ROLE_END_OF_NEW;
			else if (target && map_get(&allocator->returns, target) == NO_ID)
				map_number(&starts, target);
		}
	}
}

/* A C++ library's operator new calls malloc(), and is left alone. */
void allocator_init(struct allocator *allocator, struct binary *binary)
{
	*allocator = (struct allocator){.binary = binary};
	struct image *image = binary_image(binary);
	if (!image || image->fd < 0 || image->is_debug_only)
		return;
	struct symbol_search search = {.image = image};
	file_visit_symbols(image, visit_symbol, &search);
	allocator->has_malloc = search.has_malloc;
	if (search.has_malloc)
		add_probes(allocator, &search.plain);
	if (search.has_malloc && search.has_own_operators) {
		add_probes(allocator, &search.operators);
		add_ends_of_new(allocator, &search.operators);
	}
	if (search.thrower)
		*map_slot(&allocator->entries, search.thrower) = ROLE_THROW;
	map_deinit(&search.plain);
	map_deinit(&search.operators);
}

void allocator_deinit(struct allocator *allocator)
{
	binary_destroy(allocator->binary);
	map_deinit(&allocator->entries);
	map_deinit(&allocator->returns);
}
