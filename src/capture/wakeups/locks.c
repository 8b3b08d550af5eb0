#include "capture/wakeups/locks.h"

#include <inttypes.h>

#include "binary/contents.h"
#include "profile/building/renew.h"
#include "profile/waits.h"

/* A thread far back in a queue may wait for many holders. It gets one sample for each distinct one, so that
 * the samples do not grow with the square of the queue. */
enum { MOST_CHARGES = 8 };

struct lock {
	uint32_t name;		      /* a string */
	id_vec queue;		      /* of waiters */
	struct holder longest_holder; /* since the queue was last empty */
	int64_t longest_hold;
	int32_t successor; /* the thread that was last woken, until that runs; else 0 */
};

struct lock_waiter {
	int32_t pid, tid;
	uint32_t lock;		     /* the one that it last waited for */
	uint64_t lock_key, word_key; /* see futex_key() */
	bool is_queued;
	struct stack_handle stack;
	int64_t waited_until, charged_until,
		blamed_until; /* how far lock-wait, the charges and lock-blame reach */
	VEC(struct charge {
		struct holder holder;
		int64_t time;
	}) charges;
};

void locks_init(struct locks *locks, struct recording *recording)
{
	struct builder *builder = recording->builder;
	*locks = (struct locks){.recording = recording};
	locks->wait_metric = builder_span_metric(builder, STR(METRIC_LOCK_WAIT), METRIC_DERIVED);
	locks->blame_metric = builder_span_metric(builder, STR(METRIC_LOCK_BLAME), METRIC_DERIVED);
	locks->blocked_frame = builder_named_frame(builder, STR(BLOCKED_NAME), FRAME_MARKER);
	locks->unknown_frame = builder_named_frame(builder, STR("[not released]"), FRAME_MARKER);
	locks->lock_label = builder_string(builder, STR(LABEL_LOCK));
	locks->holder_label = builder_string(builder, STR(LABEL_HOLDER));
	lock_kinds_init(&locks->kinds);
}

void locks_forget(struct locks *locks)
{
	vec_foreach (lock, &locks->each)
		vec_deinit(&lock->queue);
	vec_deinit(&locks->each);
	map_deinit(&locks->by_address);
	map_deinit(&locks->by_word);
	vec_foreach (waiter, &locks->waiters)
		vec_deinit(&waiter->charges);
	vec_deinit(&locks->waiters);
	map_deinit(&locks->waiters_by_tid);
	map_deinit(&locks->kinds.of_stack);
}

void locks_deinit(struct locks *locks)
{
	locks_forget(locks);
	lock_kinds_deinit(&locks->kinds);
}

static uint32_t name_lock(const struct locks *locks, int32_t pid, uint64_t address)
{
	SCOPED(strbuf_deinit) struct strbuf name = {0};
	uint64_t in_file;
	struct binary *binary = resolver_find_binary(locks->recording->resolver, pid, address, &in_file);
	if (!binary || !binary_name_variable(binary, in_file, &name))
		strbuf_printf(&name, "0x%" PRIx64, address);
	return builder_string(locks->recording->builder, strbuf_str(&name));
}

static struct lock_waiter *find_waiter(const struct locks *locks, int32_t tid)
{
	uint32_t index = map_get(&locks->waiters_by_tid, (uint32_t)tid);
	return index == NO_ID ? NULL : &locks->waiters.data[index];
}

static void add_span(const struct locks *locks, const struct lock_waiter *waiter, uint32_t metric,
		     struct holder at, int64_t from, int64_t to)
{
	if (to <= from)
		return;
	struct recording *recording = locks->recording;
	struct label labels[] = {label_text(locks->lock_label, locks->each.data[waiter->lock].name),
				 label_text(locks->holder_label, at.name)};
	resolver_add_at(
		recording->resolver,
		resolver_lend_stack(recording->resolver, at.stack, waiter->pid, waiter->tid),
		&(struct raw_sample){.time = to,
				     .weight = to - from,
				     .metric = metric,
				     .cpu = NO_CPU,
				     .labels = builder_labels(recording->builder, labels, at.name ? 2 : 1)});
}

static void add_wait(const struct locks *locks, struct lock_waiter *waiter, int64_t now)
{
	add_span(locks, waiter, locks->wait_metric, (struct holder){.stack = waiter->stack},
		 waiter->waited_until, now);
	waiter->waited_until = now;
}

static void add_blame(const struct locks *locks, struct lock_waiter *waiter)
{
	vec_foreach (charge, &waiter->charges) {
		add_span(locks, waiter, locks->blame_metric, charge->holder, waiter->blamed_until,
			 waiter->blamed_until + charge->time);
		waiter->blamed_until += charge->time;
	}
	waiter->charges.len = 0;
}

static void charge_waiter(const struct locks *locks, struct lock_waiter *waiter, struct holder holder,
			  int64_t now)
{
	int64_t time = now - waiter->charged_until;
	if (time <= 0)
		return;
	waiter->charged_until = now;
	vec_foreach (charge, &waiter->charges) {
		if (charge->holder.name == holder.name &&
		    stack_handles_equal(charge->holder.stack, holder.stack)) {
			charge->time += time;
			return;
		}
	}
	if (waiter->charges.len == MOST_CHARGES)
		add_blame(locks, waiter);
	vec_push(&waiter->charges, (struct charge){holder, time});
}

/* What nobody has been charged with ended in a timeout, a signal or the end of the recording. */
static void settle_waiter(const struct locks *locks, struct lock_waiter *waiter, int64_t now)
{
	add_wait(locks, waiter, now);
	if (waiter->charged_until < now) {
		struct raw_sample nobody = {.pid = waiter->pid,
					    .tid = waiter->tid,
					    .end = END_COMPLETE,
					    .root_marker = locks->unknown_frame};
		charge_waiter(locks, waiter,
			      (struct holder){.stack = resolver_unwind(locks->recording->resolver, &nobody)},
			      now);
	}
	add_blame(locks, waiter);
}

static void leave_queue(struct locks *locks, struct lock_waiter *waiter)
{
	id_vec *queue = &locks->each.data[waiter->lock].queue;
	vec_foreach (index, queue)
		if (&locks->waiters.data[*index] == waiter)
			*index = vec_pop(queue);
	waiter->is_queued = false;
	waiter->charges.len = 0;
}

/* `wait` has its thread, keys and stack. Gives the lock, whose name is 0 if it is new. */
static struct lock *join_queue(struct locks *locks, struct lock_waiter wait, int64_t time)
{
	wait.lock = map_number(&locks->by_address, wait.lock_key);
	if (wait.lock == locks->each.len)
		vec_push(&locks->each, (struct lock){0});
	*map_slot(&locks->by_word, wait.word_key) = wait.lock;
	uint32_t index = map_number(&locks->waiters_by_tid, (uint32_t)wait.tid);
	if (index == locks->waiters.len)
		vec_push(&locks->waiters, (struct lock_waiter){0});
	struct lock_waiter *waiter = &locks->waiters.data[index];
	if (waiter->is_queued)
		leave_queue(locks, waiter);
	if (!locks->each.data[wait.lock].queue.len)
		locks->each.data[wait.lock].longest_hold = locks->each.data[wait.lock].successor = 0;
	wait.is_queued = true;
	wait.waited_until = wait.charged_until = wait.blamed_until = time;
	wait.charges = waiter->charges;
	*waiter = wait;
	vec_push(&locks->each.data[wait.lock].queue, index);
	return &locks->each.data[wait.lock];
}

void locks_begin_wait(struct locks *locks, const struct live_thread *thread, int64_t time)
{
	struct resolver *resolver = locks->recording->resolver;
	struct raw_sample sample = thread_waiting_sample(thread);
	struct futex_call call;
	if (!sample.snapshot || !futex_call_read(sample.snapshot, &call))
		return;
	struct stack_handle handle = resolver_unwind(resolver, &sample);
	uint32_t stack = resolver_name_stack(resolver, handle, time).stack;
	uint64_t address =
		lock_kinds_find_lock(&locks->kinds, locks->recording->builder->profile, stack, &call);
	if (!address)
		return;
	struct lock *lock = join_queue(
		locks,
		(struct lock_waiter){.pid = thread->pid,
				     .tid = thread->tid,
				     .lock_key = futex_key(&call, thread->pid, address),
				     .word_key = futex_key(&call, thread->pid, call.word),
				     .stack = resolver_mark_stack(resolver, handle, locks->blocked_frame)},
		time);
	if (!lock->name)
		lock->name = name_lock(locks, thread->pid, address);
}

static void charge_queue(struct locks *locks, const struct lock *lock, struct holder holder, int64_t time)
{
	vec_foreach (index, &lock->queue)
		charge_waiter(locks, &locks->waiters.data[*index], holder, time);
}

void locks_release(struct locks *locks, int32_t pid, const struct futex_call *call, struct holder holder,
		   int32_t woken_tid, int64_t time)
{
	uint32_t index = map_get(&locks->by_word, futex_key(call, pid, call->word));
	if (index == NO_ID || !locks->each.data[index].queue.len)
		return;
	struct lock *lock = &locks->each.data[index];
	vec_foreach (queued, &lock->queue) {
		int64_t held = time - locks->waiters.data[*queued].charged_until;
		if (held >= lock->longest_hold || !lock->longest_hold) {
			lock->longest_hold = held;
			lock->longest_holder = holder;
		}
	}
	lock->successor = woken_tid;
	charge_queue(locks, lock, holder, time);
}

void locks_end_wait(struct locks *locks, const struct live_thread *thread, int64_t time)
{
	struct lock_waiter *waiter = find_waiter(locks, thread->tid);
	if (!waiter || !waiter->is_queued)
		return;
	settle_waiter(locks, waiter, time);
	leave_queue(locks, waiter);
}

void locks_resume(struct locks *locks, const struct live_thread *thread, int64_t time)
{
	struct lock_waiter *waiter = find_waiter(locks, thread->tid);
	if (!waiter)
		return;
	/* If it is still queued, it was woken before it had left its CPU, or its wakeup was lost. */
	if (waiter->is_queued && thread->woken_at)
		leave_queue(locks, waiter);
	locks_end_wait(locks, thread, time);
	struct lock *lock = &locks->each.data[waiter->lock];
	if (lock->successor == thread->tid) {
		charge_queue(locks, lock, lock->longest_holder, time);
		lock->successor = 0;
	}
}

void locks_account(struct locks *locks, int64_t begun_before, int64_t now)
{
	vec_foreach (waiter, &locks->waiters)
		if (waiter->is_queued && waiter->waited_until < begun_before)
			add_wait(locks, waiter, now);
}

void locks_settle(struct locks *locks, int64_t now)
{
	vec_foreach (waiter, &locks->waiters)
		if (waiter->is_queued)
			settle_waiter(locks, waiter, now);
	vec_foreach (lock, &locks->each)
		lock->successor = 0;
}

void locks_list_stacks(struct locks *locks, stack_handle_list *stacks)
{
	vec_foreach (waiter, &locks->waiters)
		if (waiter->is_queued)
			vec_push(stacks, &waiter->stack);
}

void locks_renew(struct locks *locks, const struct profile *old)
{
	AUTO_VEC VEC(struct lock_waiter) queued = {0};
	AUTO_VEC id_vec names = {0};
	vec_foreach (waiter, &locks->waiters) {
		if (!waiter->is_queued)
			continue;
		vec_push(&queued, *waiter);
		vec_push(&names, builder_copy_string(locks->recording->builder, old,
						     locks->each.data[waiter->lock].name));
	}
	locks_forget(locks);
	for (size_t i = 0; i < queued.len; i++)
		join_queue(locks, queued.data[i], queued.data[i].waited_until)->name = names.data[i];
}
