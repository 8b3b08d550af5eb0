#include "resolve/stacks/live_stack.h"

#include "base/process_memory.h"

void live_stack_deinit(struct live_stack *live)
{
	free(TAKE(live->buffer));
	vec_deinit(&live->return_addresses);
}

struct stack_piece live_stack_read(struct live_stack *live, uint64_t address, size_t size)
{
	if (!live->buffer)
		live->buffer = xmalloc(LIVE_READ_BYTES);
	ssize_t got = read_process_memory(live->tid, address, live->buffer, size);
	return live->last = (struct stack_piece){address, {live->buffer, got > 0 ? (size_t)got : 0}};
}

/* It starts at a page, since the registers that a frame saved lie under its return address. */
static struct stack_piece fetch(void *context, uint64_t address)
{
	struct live_stack *live = context;
	return live_stack_read(live, address - address % live->page_size, LIVE_READ_BYTES);
}

/* Of the frames that the last read gave. It is 0 where the address came from elsewhere. */
static void note_return_addresses(struct live_stack *live)
{
	const struct unwinder *unwinder = live->watched;
	for (size_t frame = live->first_caller + live->return_addresses.len; frame < unwinder->places.len;
	     frame++) {
		uint64_t word = 0;
		stack_piece_read(&live->last, unwinder->places.data[frame].return_slot,
				 unwinder->machine.memory.word_size, &word);
		vec_push(&live->return_addresses, word);
	}
}

static struct stack_piece note_and_fetch(void *context, uint64_t address)
{
	note_return_addresses(context);
	return fetch(context, address);
}

bool live_stack_unwind(struct live_stack *live, struct unwinder *unwinder, const struct code_map *map,
		       bool is_watched)
{
	live->watched = is_watched ? unwinder : NULL;
	live->first_caller = unwinder->places.len;
	live->return_addresses.len = 0;
	live->last = (struct stack_piece){0};
	enum stack_end end = unwind_further(
		unwinder, (struct memory_source){is_watched ? note_and_fetch : fetch, live}, map);
	if (is_watched)
		note_return_addresses(live);
	return end == END_COMPLETE;
}

bool live_stack_callers_changed(struct live_stack *live)
{
	if (!live->watched)
		return false;
	struct stack_memory memory = {.word_size = live->watched->machine.memory.word_size,
				      .beyond = {fetch, live}};
	const struct frame_place *places = live->watched->places.data + live->first_caller;
	for (size_t i = 0; i < live->return_addresses.len; i++) {
		uint64_t then = live->return_addresses.data[i], now;
		if (then && (!stack_memory_read(&memory, places[i].return_slot, &now) || now != then))
			return true;
	}
	return false;
}
