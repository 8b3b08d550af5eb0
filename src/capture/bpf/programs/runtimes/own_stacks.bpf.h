/*
 * Go and OCaml run their code on stacks of their own, and switch to the thread's stack for C and for their
 * runtimes. A sample on the one has its callers on the other, so both are copied.
 *
 * Either runtime keeps a pointer to its state in thread-local storage, and the state is known by how its
 * parts point to each other. The fields that are read here have not moved from Go 1.18 and OCaml 5.0 on.
 */
#pragma once

#include "capture/bpf/programs/extent.bpf.h"
#include "capture/bpf/programs/pieces.bpf.h"

#define SEARCHED_TLS_WORDS 48
/* A program that has just started is searched again soon. */
#define FIRST_SEARCH_NS 500000
#define LAST_SEARCH_NS 20000000
/* A saved stack pointer is out of date after a switch that does not save it. */
#define SAVED_SP_SLACK (16 << 10)
#define MOST_OTHER_STACK_BYTES (256 << 10) /* the rest is joined */
#define MOST_FIBER_BYTES (4ULL << 30)	   /* and of a minor heap */
#define MOST_PARENT_FIBERS 8
/* More than this of Go's system stack is in use only under a callback from C. */
#define IDLE_SYSTEM_STACK_BYTES 192

/* In words. `curg` has two places, since 1.25 dropped a word before it. */
enum { G_LOW, G_HIGH, G_M = 6, G_SAVED_SP, G_SAVED_PC, M_G0 = 0, M_CURG = 23 };
enum { DOMAIN_YOUNG_NEXT = 1, DOMAIN_YOUNG_START, DOMAIN_YOUNG_END, DOMAIN_FIBER = 5, DOMAIN_C_STACK = 8 };
enum { FIBER_SAVED_SP = 0, FIBER_HANDLER = 2, HANDLER_PARENT = 3, HANDLER_BYTES = 32 };

enum stack_owner { OWNER_NONE, OWNER_GO, OWNER_OCAML };

struct thread_runtime {
	__u64 state; /* Go's `m`, or OCaml's domain */
	__u64 expires, wait;
	__u32 tid;
	enum stack_owner owner;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, THREAD_SLOTS);
	__type(key, __u32);
	__type(value, struct thread_runtime);
} thread_runtimes SEC(".maps");

/* 0 if it cannot be read. A read that faults is slow, so what is no pointer is not tried. */
VERIFIED_ONCE __u64 user_word(__u64 object, __u32 index)
{
	__u64 word = 0;
	if (object >> 16 && !(object >> 48) && !(object % sizeof word))
		bpf_probe_read_user(&word, sizeof word, (void *)(object + index * sizeof word));
	return word;
}

static __always_inline bool is_go_thread(__u64 m)
{
	return m && user_word(user_word(m, M_G0), G_M) == m;
}

/* 0 unless it is a fiber. */
VERIFIED_ONCE __u64 fiber_top(__u64 fiber)
{
	__u64 handler = user_word(fiber, FIBER_HANDLER), size = handler - fiber;
	return size < MOST_FIBER_BYTES && user_word(fiber, FIBER_SAVED_SP) - fiber - 1 < size
		       ? handler + HANDLER_BYTES
		       : 0;
}

static __always_inline bool is_ocaml_domain(__u64 domain)
{
	__u64 start = user_word(domain, DOMAIN_YOUNG_START);
	return start && start % WIRE_PIECE_BYTES == 0 && user_word(domain, DOMAIN_YOUNG_END) > start &&
	       user_word(domain, DOMAIN_YOUNG_NEXT) - start < MOST_FIBER_BYTES &&
	       fiber_top(user_word(domain, DOMAIN_FIBER));
}

static __noinline bool try_runtime_state(struct thread_runtime *runtime, __u64 pointer)
{
	__u64 m = user_word(pointer, G_M);
	if (is_go_thread(m))
		runtime->owner = OWNER_GO, runtime->state = m;
	else if (is_ocaml_domain(pointer))
		runtime->owner = OWNER_OCAML, runtime->state = pointer;
	return runtime->owner != OWNER_NONE;
}

struct runtime_search {
	struct thread_runtime *runtime;
	__u64 thread_pointer;
};

static long try_tls_word(__u32 index, struct runtime_search *search)
{
	return try_runtime_state(search->runtime,
				 user_word(thread_local_address(search->thread_pointer, index), 0));
}

/* NULL unless the thread belongs to such a runtime. */
static __always_inline struct thread_runtime *find_runtime(struct task_struct *task,
							   const struct registers *user, __u64 now)
{
	__u32 tid = task->pid, slot = tid % THREAD_SLOTS;
	struct runtime_search search = {bpf_map_lookup_elem(&thread_runtimes, &slot),
					thread_pointer(&task->thread)};
	struct thread_runtime *runtime = search.runtime;
	if (!runtime || !is_64_bit(user))
		return NULL;
	if (runtime->tid != tid || now >= runtime->expires) {
		__u64 wait = runtime->tid != tid	      ? FIRST_SEARCH_NS
			     : runtime->wait < LAST_SEARCH_NS ? runtime->wait * 3 / 2
							      : LAST_SEARCH_NS;
		*runtime = (struct thread_runtime){.expires = now + wait, .wait = wait, .tid = tid};
		if (!try_runtime_state(runtime, goroutine_register(user)))
			bpf_loop(SEARCHED_TLS_WORDS, try_tls_word, &search, 0);
	}
	return runtime->owner == OWNER_NONE ? NULL : runtime;
}

/* The goroutine that the thread works for, or 0. */
VERIFIED_ONCE __u64 current_goroutine(__u64 m)
{
	__u64 first = user_word(m, M_CURG), second = user_word(m, M_CURG + 1);
	return user_word(first, G_M) == m ? first : user_word(second, G_M) == m ? second : 0;
}

/* The top of the goroutine's or fiber's stack if the stack pointer is within it, or else 0. */
static __noinline __u64 own_stack_top(const struct thread_runtime *runtime, __u64 sp)
{
	__u64 low, high;
	if (runtime->owner == OWNER_GO) {
		__u64 goroutine = current_goroutine(runtime->state);
		low = user_word(goroutine, G_LOW), high = user_word(goroutine, G_HIGH);
	} else {
		low = user_word(runtime->state, DOMAIN_FIBER), high = fiber_top(low);
	}
	return low <= sp && sp < high ? high : 0;
}

static __always_inline void copy_other_stack(struct pieces *pieces, __u64 start, __u64 end)
{
	if (start && start < end)
		copy_stack(pieces, start,
			   end - start < MOST_OTHER_STACK_BYTES ? end : start + MOST_OTHER_STACK_BYTES);
}

static __always_inline void copy_left_stack(struct pieces *pieces, __u64 low, __u64 saved_sp, __u64 high)
{
	__u64 sp = saved_sp - low < high - low ? saved_sp : high;
	copy_other_stack(pieces, sp - low > SAVED_SP_SLACK ? sp - SAVED_SP_SLACK : low, high);
}

static __always_inline void copy_go_stacks(struct pieces *pieces, __u64 m, bool is_on_own,
					   struct wire_header *header)
{
	__u64 other = is_on_own ? user_word(m, M_G0) : current_goroutine(m);
	__u64 sp = user_word(other, G_SAVED_SP), high = user_word(other, G_HIGH);
	if (is_on_own) {
		if (high - sp > IDLE_SYSTEM_STACK_BYTES)
			copy_other_stack(pieces, sp, high);
		return;
	}
	header->knows_goroutine = true;
	header->goroutine_sp = sp, header->goroutine_pc = user_word(other, G_SAVED_PC);
	copy_left_stack(pieces, user_word(other, G_LOW), sp, high);
}

/* Gives the parent's top, or 0 if there is none. The tables of caml_runstack read the parent's stack pointer
 * from its header. */
static __always_inline __u64 copy_parent_fiber(struct pieces *pieces, __u64 child_top)
{
	__u64 parent = user_word(child_top - HANDLER_BYTES, HANDLER_PARENT), top = fiber_top(parent);
	if (top) {
		copy_other_stack(pieces, parent, parent + sizeof parent);
		copy_other_stack(pieces, user_word(parent, FIBER_SAVED_SP), top);
	}
	return top;
}

static __always_inline void copy_ocaml_stacks(struct pieces *pieces, __u64 domain, bool is_on_own,
					      struct task_struct *task)
{
	__u64 fiber = user_word(domain, DOMAIN_FIBER), top = fiber_top(fiber);
	if (is_on_own) {
		__u64 sp = user_word(domain, DOMAIN_C_STACK);
		copy_other_stack(pieces, sp,
				 task->pid == task->tgid ? task->mm->start_stack + 16
							 : thread_pointer(&task->thread));
	} else if (top) {
		copy_left_stack(pieces, fiber, user_word(fiber, FIBER_SAVED_SP), top);
	}
#pragma nounroll
	for (int i = 0; i < MOST_PARENT_FIBERS && top; i++)
		top = copy_parent_fiber(pieces, top);
}
