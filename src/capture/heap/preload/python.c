#include "capture/heap/preload/python.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "capture/heap/preload/next.h"
#include "capture/heap/preload/stack.h"
#include "capture/heap/preload/writer.h"
#include "runtimes/cpython/walk.h"

enum {
	PAGE = 4096,
	KNOWN_PAGES = 64,
	SEEN_CODES = 8192,
	BUFFER_BYTES = 1 << 20,
	STRING_HEAD_BYTES = 96,
	CALLS_PER_WORK = 16,
	MOST_WAITS = 3,
	PATIENCE_NS = 1000000000,
};

/* A forked child starts with it cleared. */
struct scratch {
	bool is_taken;
	struct python_walk walk;
	uint64_t readable_pages[KNOWN_PAGES], system_calls;
	uint64_t seen_codes[SEEN_CODES];
	size_t used;
	_Alignas(8) unsigned char buffer[BUFFER_BYTES];
};

static uint64_t runtime_address;
static struct scratch *scratch;
static struct python_layout layout;
static int waits;
static PER_THREAD uint64_t thread_state;

bool python_init(void)
{
	runtime_address = (uint64_t)find_symbol("_PyRuntime");
	if (!runtime_address)
		return false;
	long address = SYSTEM(mmap, NULL, sizeof *scratch, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (!system_failed(address)) {
		scratch = (struct scratch *)address;
		SYSTEM(madvise, scratch, sizeof *scratch, MADV_WIPEONFORK);
	}
	return true;
}

bool python_uses_malloc(void)
{
	const char *choice = getenv("PYTHONMALLOC");
	return choice && strncmp(choice, "malloc", strlen("malloc")) == 0;
}

static bool is_page_readable(uint64_t page)
{
	uint64_t *known = &scratch->readable_pages[page % KNOWN_PAGES];
	if (page && *known != page) {
		scratch->system_calls++;
		*known = is_readable(page * PAGE) ? page : 0;
	}
	return page && *known == page;
}

/* The thread's own frames and their code stay while it is here. Another thread's state may go at any moment,
 * so on the way through those the kernel does the reading. */
PYTHON_INLINE bool python_read(void *context, __u64 address, void *buffer, __u32 size)
{
	(void)context;
	bool is_read;
	if (!scratch->walk.frame && !scratch->walk.c_frame) {
		scratch->system_calls += CALLS_PER_WORK / 4;
		is_read = read_own_memory(buffer, address, size) == size;
	} else if ((is_read = is_page_readable(address / PAGE) &&
			      is_page_readable((address + size - 1) / PAGE))) {
		copy_bytes(buffer, address, size);
	}
	if (!is_read)
		memset(buffer, 0, size);
	return is_read;
}

/* NULL if there is no room for it and `extra` bytes. */
static struct python_item *next_item(size_t extra)
{
	bool fits = scratch->used + sizeof(struct python_item) + extra + 8 <= BUFFER_BYTES;
	return fits ? (struct python_item *)(scratch->buffer + scratch->used) : NULL;
}

static void add_memory(uint64_t address, size_t size)
{
	struct python_item *item = next_item(size);
	if (!item)
		return;
	scratch->system_calls += CALLS_PER_WORK / 4;
	size = read_own_memory(item + 1, address, size);
	*item = (struct python_item){.address = address, .offset = (__s32)size, .kind = PYTHON_MEMORY};
	scratch->used += size ? sizeof *item + roundup(size, 8) : 0;
}

/* An object whose length counts units of at most `unit` bytes. */
static void add_object(uint64_t object, size_t unit, size_t most)
{
	uint64_t length = python_word(NULL, object + layout.object_length);
	add_memory(object, STRING_HEAD_BYTES + MIN(length, most) * unit);
}

/* It may be freed, or the program may end, before the recorder gets to it. */
static void add_code_once(const struct python_walk *walk)
{
	uint64_t *seen = &scratch->seen_codes[(walk->stamp >> 32) % SEEN_CODES];
	if (*seen == walk->stamp)
		return;
	*seen = walk->stamp;
	add_memory(walk->code, layout.code_bytes);
	add_object(CODE_FIELD(walk, layout.code_qualified_name), 4, PYTHON_NAME_CHARACTERS);
	add_object(CODE_FIELD(walk, layout.code_file), 4, PYTHON_NAME_CHARACTERS);
	add_object(CODE_FIELD(walk, layout.code_lines), 1, BUFFER_BYTES / 4);
}

/* Only a thread that enters another interpreter has a second state, so the search through all is rare. */
static void begin_walk(struct python_walk *walk)
{
	python_walk_begin(walk, thread_pointer(), 0);
	uint64_t interpreters = python_word(NULL, layout.runtime + layout.interpreters);
	if (thread_state && !python_word(NULL, interpreters + layout.interpreter_next))
		python_try_thread(walk, &layout, thread_state, NULL);
	walk->next_interpreter = walk->frame ? 0 : interpreters;
}

static void copy_frames(void)
{
	struct python_walk *walk = &scratch->walk;
	begin_walk(walk);
	for (struct python_item item = {0}, *room; item.kind != PYTHON_END;) {
		enum python_progress progress = python_walk_step(walk, &layout, &item, NULL);
		if (progress == PYTHON_GOES_ON)
			continue;
		if (progress == PYTHON_IS_DONE)
			item.kind = PYTHON_END;
		else if (item.code)
			add_code_once(walk);
		if (!(room = next_item(0)))
			break;
		*room = item;
		scratch->used += sizeof item;
	}
	thread_state = walk->found_thread;
}

static bool find_layout(struct ring *ring)
{
	for (size_t i = 0; i < RING_PYTHONS && !layout.runtime; i++) {
		if (RING_LOAD(ring->pythons[i].runtime) != runtime_address)
			continue;
		layout = ring->pythons[i];
		if (RING_LOAD(ring->pythons[i].runtime) != runtime_address)
			layout.runtime = 0;
	}
	return layout.runtime;
}

struct python_copy python_copy_frames(struct ring *ring)
{
	if (!scratch)
		return (struct python_copy){0};
	while (__atomic_exchange_n(&scratch->is_taken, true, __ATOMIC_ACQUIRE))
		SYSTEM(sched_yield);
	scratch->used = scratch->system_calls = 0;
	memset(scratch->readable_pages, 0, sizeof scratch->readable_pages);
	if (find_layout(ring))
		copy_frames();
	return (struct python_copy){scratch->buffer, scratch->used, scratch->system_calls / CALLS_PER_WORK};
}

void python_release(const struct python_copy *copy)
{
	if (copy->bytes)
		__atomic_store_n(&scratch->is_taken, false, __ATOMIC_RELEASE);
}

void python_await_layout(struct ring *ring, uint64_t id)
{
	if (!scratch || layout.runtime || waits >= MOST_WAITS)
		return;
	waits++;
	for (uint64_t start = now_ns(); RING_LOAD(ring->handled_id) < id; writer_wait(ring)) {
		if (now_ns() - start > PATIENCE_NS) {
			waits = MOST_WAITS;
			return;
		}
	}
}
