/*
 * Runs at each call of an allocator. The entry has the size and the return has the block, so the stack is
 * taken at the return, where it already ends in the function that asked.
 */
#include "capture/bpf/programs/sample.bpf.h"
#include "capture/heap/probe_protocol.h"
#include "capture/heap/protocol.h"

#define PROT_WRITE 2
#define MAP_FIXED 0x10
#define MAP_ANONYMOUS 0x20
#define LAST_ERROR_NUMBER 4095
#define NESTING_BYTES (16 << 10) /* no allocator takes more of the stack */

const volatile __u64 interval; /* 0 for the default */
bool is_paused = true, is_behind;
__u64 work, last_id, lost, lost_free_time;

/* A thread's outermost call of the allocator. What that calls in turn is the allocator's own business. */
struct call {
	__u64 sp, role;
	__u64 arguments[4];
	__u64 old_id; /* of the block that a realloc() was given */
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct call);
} calls SEC(".maps");

struct block_key {
	__u64 pid, address;
};

/* The ids of the sampled blocks. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, 1 << 20);
	__type(key, struct block_key);
	__type(value, __u64);
} blocks SEC(".maps");

static __always_inline struct block_key key_of(__u64 address)
{
	return (struct block_key){bpf_get_current_pid_tgid() >> 32, address};
}

static __always_inline __u64 forget_block(__u64 address)
{
	struct block_key key = key_of(address);
	__u64 *known = bpf_map_lookup_elem(&blocks, &key), id = known ? *known : 0;
	if (id)
		bpf_map_delete_elem(&blocks, &key);
	return id;
}

static __always_inline void send_release(__u32 kind, __u64 id, __u64 size)
{
	struct heap_event event = {.kind = kind, .id = id, .size = size};
	if (id && !try_emit_event(WIRE_KIND_OWN, &event, sizeof event)) {
		__sync_fetch_and_add(&lost, 1);
		lost_free_time = bpf_ktime_get_ns();
	}
}

/* A quarter of the ring is kept for frees. */
static __always_inline bool send_with_stack(void *context, const struct heap_event *event, bool has_returned)
{
	struct sample sample;
	if (!sample_init(&sample, WIRE_KIND_OWN))
		return false;
	sample.is_dispensable = true;
	__u64 bytes = sample_stack_bytes(&sample), used = bpf_ringbuf_query(sample.ring, BPF_RB_AVAIL_DATA);
	if (is_behind || used + bytes > settings.ring_bytes / 4 * 3 || !sample_begin(&sample))
		return false;
	sample_add_payload(&sample, PAYLOAD_OWN, event, sizeof *event);
	if (!has_returned)
		sample.header->registers[DWARF_SP] += RETURN_BYTES;
	/* Into the call, as for any return address. */
	sample_set_pc(&sample,
		      (has_returned ? sample.registers->ip : return_address_at_entry(sample.registers)) - 1);
	sample_submit(&sample, context, false);
	__sync_fetch_and_add(&work, heap_sample_work(bytes));
	return !sample.pieces.failed;
}

/* There is no exp() here, so the chance is in proportion to the size, up to certainty. */
static __always_inline bool draw(struct heap_event *event)
{
	__u64 least = interval ? 1 : LEAST_COUNTED_BYTES;
	event->out_of = interval ? interval : heap_default_interval(work);
	event->chances = event->size > least ? event->size : least;
	return ((__u64)bpf_get_prandom_u32() << 32 | bpf_get_prandom_u32()) % event->out_of < event->chances;
}

/* Gives whether there is an event to send. */
static __always_inline bool describe_block(const struct call *call, __u64 block, struct heap_event *event)
{
	const __u64 *arguments = call->arguments;
	event->kind = HEAP_ALLOCATE;
	event->size = call->role <= ROLE_NEW		  ? arguments[0]
		      : call->role == ROLE_CALLOC	  ? arguments[0] * arguments[1]
		      : call->role == ROLE_POSIX_MEMALIGN ? arguments[2]
							  : arguments[1];
	if (call->role == ROLE_POSIX_MEMALIGN &&
	    ((int)block || bpf_probe_read_user(&block, sizeof block, (void *)arguments[0])))
		return false;
	if (call->old_id && !block && event->size) {
		struct block_key key = key_of(arguments[0]); /* a realloc() that failed has freed nothing */
		bpf_map_update_elem(&blocks, &key, &call->old_id, BPF_ANY);
		return false;
	}
	send_release(HEAP_FREE, call->old_id, 0);
	if (!block || is_paused || !draw(event))
		return false;
	struct block_key key = key_of(block);
	event->id = __sync_fetch_and_add(&last_id, 1) + 1;
	if (bpf_map_update_elem(&blocks, &key, &event->id, BPF_ANY) == 0)
		return true;
	__sync_fetch_and_add(&lost, 1);
	return false;
}

static __always_inline bool describe_mapping(const struct call *call, __u64 start, struct heap_event *event)
{
	const __u64 *arguments = call->arguments;
	if (start >= (__u64)-LAST_ERROR_NUMBER)
		return false;
	if (call->role == ROLE_MREMAP) {
		*event = (struct heap_event){.kind = HEAP_REMAP,
					     .id = start,
					     .size = arguments[2],
					     .old_id = arguments[0],
					     .old_size = arguments[1]};
		return true;
	}
	*event = (struct heap_event){.kind = HEAP_MAP, .id = start, .size = arguments[1]};
	if (arguments[3] & MAP_ANONYMOUS && arguments[2] & PROT_WRITE && !is_paused)
		return true;
	if (arguments[3] & MAP_FIXED)
		send_release(HEAP_UNMAP, start, arguments[1]);
	return false;
}

static __always_inline int end_call(void *context, struct call *call, const struct registers *user,
				    bool has_returned)
{
	struct heap_event event = {0};
	bool has_event = call->role >= ROLE_MMAP ? describe_mapping(call, function_result(user), &event)
						 : describe_block(call, function_result(user), &event);
	call->role = 0;
	if (!has_event || send_with_stack(context, &event, has_returned))
		return 0;
	__sync_fetch_and_add(&lost, 1);
	if (event.kind == HEAP_REMAP)
		send_release(HEAP_UNMAP, event.old_id, event.old_size);
	return 0;
}

/* A call further down is nested, unless the earlier one is so far up that it was never seen to return. An
 * operator new may also jump to malloc(), which then takes its place. */
static __always_inline bool is_nested(const struct call *outer, __u64 sp)
{
	return outer->role && outer->sp - sp < NESTING_BYTES && !(outer->role == ROLE_NEW && outer->sp == sp);
}

static __always_inline int take_entry(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	if (!is_wanted(visible_pid(task)))
		return 0;
	const struct registers *user = (const struct registers *)bpf_task_pt_regs(task);
	note_uprobe_hit(task, user);
	struct call *call = bpf_task_storage_get(&calls, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);
	struct call entered = {.sp = user->sp, .role = bpf_get_attach_cookie(context)};
	load_arguments(user, entered.arguments);
	if (entered.role == ROLE_FREE)
		send_release(HEAP_FREE, forget_block(entered.arguments[0]), 0);
	else if (entered.role == ROLE_MUNMAP)
		send_release(HEAP_UNMAP, entered.arguments[0], entered.arguments[1]);
	if (!call)
		return 0;
	if (entered.role == ROLE_THROW && call->role == ROLE_NEW)
		call->role = 0;
	if (entered.role == ROLE_END_OF_NEW && call->role == ROLE_NEW && call->sp == entered.sp)
		return end_call(context, call, user, false);
	if (entered.role >= ROLE_FREE || is_nested(call, entered.sp))
		return 0;
	if (entered.role == ROLE_REALLOCARRAY) {
		entered.role = ROLE_REALLOC;
		entered.arguments[1] *= entered.arguments[2];
	}
	if (entered.role == ROLE_REALLOC)
		entered.old_id = forget_block(entered.arguments[0]);
	*call = entered;
	return 0;
}

static __always_inline int take_return(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	const struct registers *user = (const struct registers *)bpf_task_pt_regs(task);
	struct call *call = bpf_task_storage_get(&calls, task, NULL, 0);
	return call && call->role && user->sp >= call->sp + RETURN_BYTES ? end_call(context, call, user, true)
									 : 0;
}

/* A program is loaded for one way of attaching it, and the kernel may lack the better way. */
#define PROGRAM(name, body)                    \
	SEC("uprobe")                          \
	int name(void *context)                \
	{                                      \
		keep_stack_of_thread(context); \
		return body(context);          \
	}

PROGRAM(on_many_entries, take_entry)
PROGRAM(on_one_entry, take_entry)
PROGRAM(on_many_returns, take_return)
PROGRAM(on_one_return, take_return)
