/* Runs at each probe of --calls. An entry comes with its whole stack for as long as the recorder keeps up. */
#include "capture/bpf/programs/sample.bpf.h"
#include "capture/calls/protocol.h"

#define RETURN_ADDRESS_SLOTS 1024

bool is_behind; /* the recorder sets it */
__u64 return_addresses[RETURN_ADDRESS_SLOTS];

/* How many records there should be. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} hits SEC(".maps");

static __always_inline void find_position(struct probe_hit *hit, const struct task_struct *task,
					  const struct registers *user)
{
	__u64 sp = user->sp, top = hit->roles & PROBE_IN_GO ? goroutine_top(goroutine_register(user), sp) : 0;
	if (top)
		hit->goroutine = goroutine_register(user);
	else if (sp - task->sas_ss_sp < task->sas_ss_size)
		top = task->sas_ss_sp + task->sas_ss_size;
	hit->position = sp - top;
}

/* Counts and durations matter more than stacks, so half of the ring is kept for records without them. */
static __always_inline bool has_room_for_stack(const struct sample *sample)
{
	__u64 used = bpf_ringbuf_query(sample->ring, BPF_RB_AVAIL_DATA);
	return !is_behind && used + sample_stack_bytes(sample) < settings.ring_bytes / 2;
}

/* The recorder is to probe a new return site before the call gets there. */
static __always_inline bool is_new_site(__u64 return_address)
{
	__u64 *known = &return_addresses[return_address % RETURN_ADDRESS_SLOTS];
	bool is_new = *known != return_address;
	*known = return_address;
	return is_new;
}

static __always_inline void emit_entry(void *context, struct probe_hit *hit)
{
	struct sample sample;
	if (!sample_init(&sample, WIRE_KIND_OWN))
		return;
	hit->return_address = return_address_at_entry(sample.registers);
	sample.is_urgent = hit->roles & PROBE_HAS_TAILS && is_new_site(hit->return_address);
	sample.is_dispensable = true; /* the recorder counts its losses by the hits */
	if (has_room_for_stack(&sample) && sample_begin(&sample)) {
		sample_add_payload(&sample, PAYLOAD_OWN, hit, sizeof *hit);
		sample_set_pc(&sample, hit->pc);
		sample.header->origin.time = bpf_ktime_get_ns(); /* the copy is no part of the call */
		sample_submit(&sample, context, false);
	} else {
		try_emit_event(WIRE_KIND_OWN, hit, sizeof *hit);
	}
}

static __always_inline int take_hit(void *context)
{
	keep_stack_of_thread(context);
	struct task_struct *task = bpf_get_current_task_btf();
	__u32 first = 0;
	__u64 *count = bpf_map_lookup_elem(&hits, &first);
	if (state.paused || !count || !is_wanted(visible_pid(task)))
		return 0;
	__sync_fetch_and_add(count, 1);
	const struct registers *user = (const struct registers *)bpf_task_pt_regs(task);
	note_uprobe_hit(task, user);
	struct probe_hit hit = {.pc = user->ip, .roles = bpf_get_attach_cookie(context)};
	find_position(&hit, task, user);
	if (hit.roles & PROBE_ENTRY)
		emit_entry(context, &hit);
	else
		try_emit_event(WIRE_KIND_OWN, &hit, sizeof hit);
	return 0;
}

/* A program is loaded for one way of attaching it, and the kernel may lack the better way. */
SEC("uprobe")
int on_many_probes(void *context)
{
	return take_hit(context);
}

SEC("uprobe")
int on_one_probe(void *context)
{
	return take_hit(context);
}
