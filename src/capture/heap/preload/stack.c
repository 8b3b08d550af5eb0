#include "capture/heap/preload/stack.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <sys/uio.h>

enum {
	PAGE = 4096,		   /* no page is smaller */
	LARGEST_STACK = 128 << 20, /* the kernel maps nothing else this near the main stack */
	FOREIGN_BYTES = 64 << 10,  /* of a fiber's stack, whose top is unknown */
};

/* The thread's own stack is readable from `low` to `top`. If it `has_ended`, nothing below is part of it. */
static PER_THREAD struct {
	uint64_t low, top;
	bool has_ended;
} own;

/* The kernel reads the mask before it finds fault with the first argument. */
bool is_readable(uint64_t address)
{
	return SYSTEM(rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) != -EFAULT;
}

static void find_top(uint64_t sp)
{
	/* The kernel's random bytes lie just above the main stack, and libc puts a thread's control block
	 * just above its stack. */
	uint64_t main_top = getauxval(AT_RANDOM);
	bool is_main = main_top - sp < LARGEST_STACK || own_ids().tid == own_ids().pid;
	own.low = own.top =
		is_main && thread_pointer() - sp > LARGEST_STACK / 16 ? main_top : thread_pointer();
}

/* Each page is tried once, when the stack first reaches it. */
static bool is_on_own_stack(uint64_t address)
{
	if (own.top - address > LARGEST_STACK)
		return false;
	while (address < own.low && !own.has_ended) {
		uint64_t page = (own.low - 1) / PAGE * PAGE;
		own.has_ended = !is_readable(page);
		own.low = own.has_ended ? own.low : page;
	}
	return address >= own.low;
}

static struct ring_piece piece_from(uint64_t address)
{
	return (struct ring_piece){address, MIN(own.top - address, RING_STACK_BYTES)};
}

/* The interrupted stack pointer is among the words of a handler's stack, and none that is lower points into
 * the thread's own. */
static struct ring_piece find_interrupted(struct ring_piece handler)
{
	uint64_t lowest = own.top;
	for (const uint64_t *word = (const uint64_t *)handler.address;
	     (uint64_t)(word + 1) <= handler.address + handler.size; word++)
		if (*word < lowest && own.top - *word < RING_STACK_BYTES && is_on_own_stack(*word - RED_ZONE))
			lowest = *word;
	return piece_from(lowest < own.top ? lowest - RED_ZONE : lowest);
}

size_t stack_measure(struct ring_stack *stack)
{
	uint64_t sp = stack->registers[STACK_POINTER];
	if (!own.top)
		find_top(sp);
	stack_t alternate = {0};
	if (is_on_own_stack(sp)) {
		stack->pieces[0] = piece_from(sp);
	} else if (SYSTEM(sigaltstack, NULL, &alternate) == 0 && alternate.ss_flags & SS_ONSTACK) {
		uint64_t top = (uint64_t)alternate.ss_sp + alternate.ss_size;
		stack->pieces[0] = (struct ring_piece){sp, MIN(top - sp, RING_STACK_BYTES)};
		stack->pieces[1] = find_interrupted(stack->pieces[0]);
	} else {
		stack->pieces[0] = (struct ring_piece){sp, FOREIGN_BYTES};
	}
	return stack->pieces[0].size + stack->pieces[1].size;
}

size_t read_own_memory(void *to, uint64_t address, size_t size)
{
	struct iovec local = {to, size}, remote = {(void *)address, size};
	long copied = SYSTEM(process_vm_readv, own_ids().tid, &local, 1, &remote, 1, 0);
	return copied > 0 ? (size_t)copied : 0;
}

unsigned char *stack_copy(struct ring_stack *stack, unsigned char *to)
{
	for (struct ring_piece *piece = stack->pieces; piece < stack->pieces + RING_PIECES && piece->size;
	     piece++) {
		if (piece->address >= own.low && piece->address < own.top)
			copy_bytes(to, piece->address, piece->size);
		else
			piece->size = read_own_memory(to, piece->address, piece->size);
		to += piece->size;
	}
	return to;
}
