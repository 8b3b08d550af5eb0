#include "capture/heap/preload/next.h"

#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

enum { MOST_ALLOCATORS = 8 };

/* The linker defines these. */
extern struct next first_next[] __asm__("__start_cairn_next") __attribute__((visibility("hidden")));
extern struct next last_next[] __asm__("__stop_cairn_next") __attribute__((visibility("hidden")));

struct object {
	uintptr_t base, start, end;
	const ElfW(Sym) * symbols;
	const char *strings;
	const uint32_t *gnu_hash, *old_hash;
};

static struct object allocators[MOST_ALLOCATORS];
static size_t allocator_count;
static bool has_started, has_own_allocator;

static void read_dynamic_section(struct object *object, const ElfW(Dyn) * entry)
{
	for (; entry->d_tag != DT_NULL; entry++) {
		/* glibc has added the base already, and musl has not. */
		uintptr_t value = entry->d_un.d_ptr;
		const void *address = (const void *)(value < object->base ? object->base + value : value);
		if (entry->d_tag == DT_SYMTAB)
			object->symbols = address;
		else if (entry->d_tag == DT_STRTAB)
			object->strings = address;
		else if (entry->d_tag == DT_GNU_HASH)
			object->gnu_hash = address;
		else if (entry->d_tag == DT_HASH)
			object->old_hash = address;
	}
}

static struct object describe(const struct dl_phdr_info *info)
{
	struct object object = {.base = info->dlpi_addr};
	for (const ElfW(Phdr) *header = info->dlpi_phdr; header < info->dlpi_phdr + info->dlpi_phnum;
	     header++) {
		uintptr_t start = object.base + header->p_vaddr;
		if (header->p_type == PT_DYNAMIC)
			read_dynamic_section(&object, (const void *)start);
		if (header->p_type != PT_LOAD)
			continue;
		object.start = object.end ? object.start : start;
		object.end = start + header->p_memsz;
	}
	return object;
}

static bool holds(const struct object *object, const void *address)
{
	return (uintptr_t)address - object->start < object->end - object->start;
}

static bool is_definition(const struct object *object, uint32_t index, const char *name)
{
	const ElfW(Sym) *symbol = &object->symbols[index];
	return symbol->st_shndx != SHN_UNDEF && strcmp(object->strings + symbol->st_name, name) == 0;
}

/* These two give a symbol's index, or 0. */
static uint32_t look_up_by_gnu_hash(const struct object *object, const char *name)
{
	enum { BUCKETS, FIRST_SYMBOL, FILTER_WORDS, HEADER_WORDS = 4 };
	uint32_t hash = 5381;
	for (const char *c = name; *c; c++)
		hash = hash * 33 + (unsigned char)*c;
	const uint32_t *header = object->gnu_hash;
	const uint32_t *buckets =
		header + HEADER_WORDS + header[FILTER_WORDS] * (sizeof(ElfW(Addr)) / sizeof *header);
	const uint32_t *hashes = buckets + header[BUCKETS];
	for (uint32_t index = header[BUCKETS] ? buckets[hash % header[BUCKETS]] : 0; index; index++) {
		uint32_t known = hashes[index - header[FIRST_SYMBOL]];
		if ((known ^ hash) <= 1 && is_definition(object, index, name))
			return index;
		if (known & 1) /* the end of the chain */
			break;
	}
	return 0;
}

/* Few files have only the old table, which at least says how many symbols there are. */
static uint32_t look_up_in_turn(const struct object *object, const char *name)
{
	for (uint32_t index = 1; object->old_hash && index < object->old_hash[1]; index++)
		if (is_definition(object, index, name))
			return index;
	return 0;
}

static void *look_up(const struct object *object, const char *name)
{
	if (!object->symbols || !object->strings)
		return NULL;
	uint32_t index = object->gnu_hash ? look_up_by_gnu_hash(object, name) : look_up_in_turn(object, name);
	if (!index)
		return NULL;
	void *address = (void *)(object->base + object->symbols[index].st_value);
	if (ELF64_ST_TYPE(object->symbols[index].st_info) != STT_GNU_IFUNC)
		return address;
	return ((void *(*)(unsigned long, void *))address)(getauxval(AT_HWCAP), NULL);
}

struct search {
	const char *name;
	bool may_match;
	void *found;
	unsigned long long loads;
	unsigned long long known_loads; /* the search ends at once if there have been no more */
};

static int search_object(struct dl_phdr_info *info, size_t size, void *context)
{
	(void)size;
	struct search *search = context;
	if (info->dlpi_adds == search->known_loads)
		return true;
	search->loads = info->dlpi_adds;
	struct object object = describe(info);
	if (search->may_match)
		search->found = look_up(&object, search->name);
	search->may_match |= holds(&object, &has_started);
	return search->found != NULL;
}

void *find_symbol(const char *name)
{
	struct search search = {.name = name, .may_match = true, .known_loads = ULLONG_MAX};
	dl_iterate_phdr(search_object, &search);
	return search.found;
}

static void *find_after_this_library(struct next *next)
{
	struct search search = {
		.name = next->name, .loads = next->missing_at, .known_loads = next->missing_at};
	dl_iterate_phdr(search_object, &search);
	next->missing_at = search.found ? ULLONG_MAX : search.loads;
	next->is_allocators = is_allocator_code(search.found);
	__atomic_store_n(&next->function, search.found, __ATOMIC_RELEASE);
	return search.found;
}

/* libc's own allocator never calls a wrapper, and the rest of libc is a caller like any other. */
static int note_allocator(struct dl_phdr_info *info, size_t size, void *is_program)
{
	(void)size;
	struct object object = describe(info);
	bool has_malloc = look_up(&object, "malloc");
	bool is_allocator = has_malloc || look_up(&object, "mi_malloc") || look_up(&object, "tc_malloc") ||
			    look_up(&object, "mallocx");
	if (*(bool *)is_program)
		has_own_allocator = has_malloc;
	else if (is_allocator && !look_up(&object, "__libc_start_main") && allocator_count < MOST_ALLOCATORS)
		allocators[allocator_count++] = object;
	*(bool *)is_program = false;
	return 0;
}

/* A program has one thread when it first gets here, since starting another allocates. */
void next_find_all(void)
{
	if (has_started)
		return;
	has_started = true;
	dl_iterate_phdr(note_allocator, &(bool){true});
	for (struct next *next = first_next; next < last_next; next++)
		next->is_from_plugin = !find_after_this_library(next);
}

void *next_find(struct next *next)
{
	next_find_all();
	return next->function ? next->function : find_after_this_library(next);
}

void next_forget_plugins(void)
{
	for (struct next *next = first_next; next < last_next; next++)
		if (next->is_from_plugin)
			__atomic_store_n(&next->function, NULL, __ATOMIC_RELEASE);
}

bool program_has_own_allocator(void)
{
	return has_own_allocator;
}

bool is_allocator_code(const void *address)
{
	for (size_t i = 0; i < allocator_count; i++)
		if (holds(&allocators[i], address))
			return true;
	return false;
}
