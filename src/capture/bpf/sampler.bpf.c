/* Runs in the kernel for each sample, and copies the registers and the stack in use to this CPU's ring. */
#include "capture/bpf/extent.bpf.h"
#include "capture/bpf/protocol.h"

/* The helpers that read memory are offered only to programs that declare this. */
char LICENSE[] SEC("license") = "Dual MIT/GPL";

#define GENERATIONS_UNHEARD_OF 8
#define LARGE_STACK_BYTES (64 << 10)
#define TIME_PER_COPY_TIME 20 /* thinning keeps copying to a twentieth of a thread's time */

const volatile __u32 pid_namespace; /* the recorder's, or 0 for the first one */
const volatile __u64 ring_bytes;
const volatile bool thins, follows_threads, has_members;

volatile bool paused = true;
__u64 lost;

/* By pid modulo its size: the processes that may be wanted. The recorder makes the exact choice. */
volatile __u8 members[WIRE_MEMBER_SLOTS];

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__type(key, __u32);
	__array(
		values, struct {
			__uint(type, BPF_MAP_TYPE_RINGBUF);
			__uint(max_entries, 4096);
		});
} rings SEC(".maps");

/* The samples of large stacks that one thread has had passed over on one event. */
struct debt {
	__u64 owner, until, period;
	__u32 samples;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, THREAD_SLOTS);
	__type(key, __u32);
	__type(value, struct debt);
} debts SEC(".maps");

/* The id as the recorder's namespace has it, or 0 if it cannot see the task. */
static __always_inline __u32 visible_id(struct pid *pid)
{
	struct upid *numbers = (void *)pid + bpf_core_field_offset(struct pid, numbers);
	for (__u32 level = 1, deepest = BPF_CORE_READ(pid, level); level <= MAX_PID_NS_LEVEL; level++) {
		struct upid *number = (void *)numbers + level * bpf_core_type_size(struct upid);
		if (level > deepest)
			break;
		if (BPF_CORE_READ(number, ns, ns.inum) == pid_namespace)
			return BPF_CORE_READ(number, nr);
	}
	return 0;
}

static __always_inline __u32 visible_pid(struct task_struct *task)
{
	return pid_namespace ? visible_id(BPF_CORE_READ(task, group_leader, thread_pid))
			     : BPF_CORE_READ(task, tgid);
}

struct lineage {
	struct task_struct *task;
	bool is_member;
};

static long try_ancestor(__u32 index, struct lineage *lineage)
{
	struct task_struct *task = lineage->task;
	if (members[visible_pid(task) % WIRE_MEMBER_SLOTS]) {
		lineage->is_member = true;
		return 1;
	}
	lineage->task = BPF_CORE_READ(task, real_parent);
	return 0;
}

/* The recorder hears of a new process late, so until then its ancestors vouch for it. */
static __always_inline bool may_be_member(void)
{
	struct lineage lineage = {(struct task_struct *)bpf_get_current_task()};
	bpf_loop(GENERATIONS_UNHEARD_OF, try_ancestor, &lineage, 0);
	return lineage.is_member;
}

struct copy {
	void *ring;
	__u64 time, next, end;
	__u32 pieces, size;
	bool failed;
};

/* Copies up to the end of a page. One that is not resident is a hole, and the stack goes on above it. */
static long copy_piece(__u32 index, struct copy *copy)
{
	__u64 address = copy->next, size = WIRE_PIECE_BYTES - address % WIRE_PIECE_BYTES;
	if (address >= copy->end)
		return 1;
	if (size > copy->end - address)
		size = copy->end - address;
	copy->next += size;
	struct wire_piece *piece = bpf_ringbuf_reserve(copy->ring, sizeof *piece, 0);
	if (!piece) {
		copy->failed = true;
		return 1;
	}
	barrier_var(size);
	if (size > WIRE_PIECE_BYTES || bpf_probe_read_user(piece->bytes, size, (void *)address) != 0) {
		bpf_ringbuf_discard(piece, BPF_RB_NO_WAKEUP);
		return 0;
	}
	piece->tag = (struct wire_tag){copy->time, WIRE_PIECE, size};
	piece->address = address;
	bpf_ringbuf_submit(piece, BPF_RB_NO_WAKEUP);
	copy->pieces++;
	copy->size += size;
	return 0;
}

static __always_inline void copy_extent(struct copy *copy, const struct extent *extent)
{
	copy->next = extent->start;
	copy->end = extent->end;
	if (extent->end > extent->start)
		bpf_loop(ring_bytes / WIRE_PIECE_BYTES, copy_piece, copy, 0);
}

struct user_state {
	const struct registers *registers;
	struct extent alternate, stack;
	enum wire_user kind;
};

static __always_inline void find_user_state(struct task_struct *task, __u64 now, struct user_state *user)
{
	user->registers = (const struct registers *)bpf_task_pt_regs(task);
	if (!task->mm || task->flags & (PF_KTHREAD | PF_IO_WORKER))
		return;
	__u64 sp = user->registers->sp, word;
	/* Late in exec the registers are the old program's and the memory is the new one's. */
	if (BPF_CORE_READ_BITFIELD_PROBED(task, in_execve) &&
	    bpf_probe_read_user(&word, sizeof word, (void *)sp) != 0)
		return;
	user->kind = WIRE_USER_32_BIT;
	if ((__u16)user->registers->cs != USER_CS_64_BIT)
		return;
	user->kind = WIRE_USER_WHOLE;
	if (sp - task->sas_ss_sp < task->sas_ss_size) {
		user->alternate = (struct extent){sp - RED_ZONE, task->sas_ss_sp + task->sas_ss_size};
		if (!(sp = interrupted_sp(user->alternate.end)))
			return;
	}
	user->stack = find_extent(task, sp, user->registers->r14, now);
	if (user->stack.is_guess)
		user->kind = WIRE_USER_GUESSED;
	if (user->stack.end - user->stack.start > ring_bytes / 4 * 3)
		user->stack.end = user->stack.start + ring_bytes / 4 * 3;
}

static __always_inline void store_registers(__u64 *to, const struct registers *from)
{
	to[0] = from->ax, to[1] = from->dx, to[2] = from->cx, to[3] = from->bx;
	to[4] = from->si, to[5] = from->di, to[6] = from->bp, to[7] = from->sp;
	to[8] = from->r8, to[9] = from->r9, to[10] = from->r10, to[11] = from->r11;
	to[12] = from->r12, to[13] = from->r13, to[14] = from->r14, to[15] = from->r15;
	to[16] = from->ip;
}

static __always_inline struct debt *find_debt(__u32 tid, __u64 event_id)
{
	__u64 owner = event_id << 32 | tid;
	__u32 slot = (owner * 0x9e3779b97f4a7c15 >> 32) % THREAD_SLOTS;
	struct debt *debt = bpf_map_lookup_elem(&debts, &slot);
	if (debt && debt->owner != owner)
		*debt = (struct debt){.owner = owner};
	return debt;
}

/* A copy is charged a nanosecond a byte at most, so that a stall of the whole CPU is not blamed on it. */
static __always_inline void settle_debt(struct debt *debt, struct wire_header *header)
{
	__u64 spent = bpf_ktime_get_ns() - header->tag.time;
	if (spent > header->tag.size)
		spent = header->tag.size;
	header->period += debt->period;
	header->passed_over = debt->samples;
	*debt = (struct debt){debt->owner, header->tag.time + spent * TIME_PER_COPY_TIME};
}

static __always_inline void take_sample(void *context, bool in_kernel, __u64 event_id, __u64 period)
{
	struct task_struct *task = bpf_get_current_task_btf();
	if (has_members && !may_be_member())
		return;
	__u32 cpu = bpf_get_smp_processor_id(), pid = visible_pid(task);
	__u32 tid = pid_namespace ? visible_id(BPF_CORE_READ(task, thread_pid)) : task->pid;
	struct copy copy = {.ring = bpf_map_lookup_elem(&rings, &cpu), .time = bpf_ktime_get_ns()};
	if (!tid || !copy.ring)
		return;
	struct user_state user = {0};
	find_user_state(task, copy.time, &user);
	__u64 size = user.stack.end - user.stack.start + user.alternate.end - user.alternate.start;

	/* Only large stacks are passed over and only they inherit the weight, so small ones keep their share.
	 */
	struct debt *debt = thins && period > 1 && size > LARGE_STACK_BYTES ? find_debt(tid, event_id) : NULL;
	if (debt && copy.time < debt->until) {
		debt->period += period;
		debt->samples++;
		return;
	}

	__u64 used = bpf_ringbuf_query(copy.ring, BPF_RB_AVAIL_DATA);
	__u64 needed = size + size / 64 + 5 * sizeof(struct wire_piece);
	struct wire_header *header =
		used + needed < ring_bytes ? bpf_ringbuf_reserve(copy.ring, sizeof *header, 0) : NULL;
	if (!header) {
		__sync_fetch_and_add(&lost, 1);
		return;
	}
	copy_extent(&copy, &user.alternate);
	copy_extent(&copy, &user.stack);
	if (copy.failed) {
		bpf_ringbuf_discard(header, BPF_RB_FORCE_WAKEUP);
		__sync_fetch_and_add(&lost, 1);
		return;
	}
	long kernel = in_kernel ? bpf_get_stack(context, header->kernel, sizeof header->kernel, 0) : 0;
	header->tag = (struct wire_tag){copy.time, WIRE_HEADER, copy.size};
	header->event_id = event_id, header->period = period, header->passed_over = 0;
	header->pid = pid, header->tid = tid, header->cpu = cpu;
	header->user = user.kind, header->pieces = copy.pieces;
	header->kernel_frames = kernel > 0 ? (__u64)kernel / sizeof *header->kernel : 0;
	store_registers(header->registers, user.registers);
	if (debt)
		settle_debt(debt, header);
	/* A wakeup costs the target an interrupt, so the reader mostly comes by its own clock. */
	bpf_ringbuf_submit(header, used + size > ring_bytes / 8 ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
}

/* Returning 0 keeps the kernel from writing a sample of its own. */
SEC("perf_event")
int on_sample(struct sample_context *context)
{
	/* A thread inherits the program of an event but not its cookie, so the event is known by its id. */
	struct perf_event *event = BPF_CORE_READ((struct bpf_perf_event_data_kern *)context, event);
	struct perf_event *parent = BPF_CORE_READ(event, parent);
	if (parent)
		event = parent;
	bool in_kernel = (__s64)context->registers.ip < 0;
	take_sample(context, in_kernel, BPF_CORE_READ(event, id), context->period);
	return 0;
}

static __always_inline bool has_events(struct task_struct *task)
{
	/* Before Linux 6.2 the field was an array, and every task has to be taken for one that has events. */
	return !bpf_core_field_exists(task->perf_event_ctxp) || task->perf_event_ctxp;
}

/* This one runs for every task of the machine, and returning 0 would hide the tracepoint from all tools. So
 * it only supplies a stack, and the kernel's own sample says whether that is wanted. */
SEC("tracepoint")
int on_tracepoint(void *context)
{
	if (!paused && (!follows_threads || has_events(bpf_get_current_task_btf())))
		take_sample(context, false, 0, 1);
	return 1;
}
