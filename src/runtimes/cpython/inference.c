#include "runtimes/cpython/inference.h"

#include <sys/param.h>

#define MOST_THREADS 1024
#define CALLS_CHECKED 6	     /* against the traces; those further out only against the native frames */
#define MOST_CANDIDATES 4096 /* for one sample */
#define LARGEST_INTERPRETER_FRAME 2048
#define WORD 8
#define LEAST_SETTLED_LOOKS 16
#define MOST_SETTLED_NOVELTY 0.05F
#define MOST_SETTLED_DOUBT 0.5F

/* A value that a call of the interpreter may have held. One in a register is surely of the sample's moment,
 * while one on the stack may be left over from an earlier frame. */
enum weight { ABSENT, SPILLED, IN_ANY_REGISTER, IN_PRESERVED_REGISTER };

struct trace {
	uint64_t value;
	enum weight weight;
};

typedef VEC(struct trace) trace_vec;

struct matcher {
	struct python_codes *codes;
	const struct observations *seen;
	const struct native_stack *stack;
	struct machine machine;
	size_t hosts[CALLS_CHECKED]; /* the innermost native frames in the interpreter */
	trace_vec traces[CALLS_CHECKED];
	size_t call_count, candidates;
	bool is_settled;
};

struct match {
	uint32_t frame;
	unsigned score;
	int32_t offset;
	bool has_instruction;
};

void python_inference_deinit(struct python_inference *inference)
{
	vec_foreach (thread, &inference->threads)
		observations_deinit(thread);
	vec_deinit(&inference->threads);
	map_deinit(&inference->by_tid);
}

static void add_words(struct matcher *matcher, uint64_t start, uint64_t end, enum weight weight,
		      trace_vec *traces)
{
	for (uint64_t at = start, word; at < end && at - start < LARGEST_INTERPRETER_FRAME; at += WORD)
		if (stack_memory_read(&matcher->machine.memory, at, &word) && word)
			vec_push(traces, (struct trace){word, weight});
}

/* A preserved register is still as the interpreter had it, or a callee has saved it at the top of its frame.
 * The next call of the interpreter, at `inner`, saves them all. */
static void collect_traces(struct matcher *matcher, size_t inner, size_t host, bool is_innermost,
			   trace_vec *traces)
{
	const struct native_stack *stack = matcher->stack;
	const struct cpu *cpu = stack->cpu;
	for (unsigned number = 0; is_innermost && number < SNAPSHOT_REGISTERS; number++) {
		bool is_preserved = memchr(cpu->preserved, (int)number, cpu->preserved_count);
		if (stack->snapshot->known >> number & 1 && (is_preserved || !host))
			vec_push(traces,
				 (struct trace){stack->snapshot->registers[number],
						is_preserved ? IN_PRESERVED_REGISTER : IN_ANY_REGISTER});
	}
	uint64_t saved_bytes = (cpu->preserved_count + UINT64_C(1)) * WORD;
	for (size_t i = inner; i < host; i++) {
		uint64_t sp = stack->frames[i].sp, top = stack->frames[i + 1].sp;
		/* Where there is a link register, they are saved beside it at the bottom. */
		uint64_t start = cpu_has_link_register(cpu) ? sp : MAX(top - saved_bytes, sp);
		add_words(matcher, start, MIN(start + saved_bytes + WORD, top), IN_PRESERVED_REGISTER,
			  traces);
	}
	uint64_t sp = stack->frames[host].sp, top = host + 1 < stack->len ? stack->frames[host + 1].sp : 0;
	if (top > sp + saved_bytes)
		add_words(matcher, sp, top - (cpu_has_link_register(cpu) ? 0 : saved_bytes), SPILLED, traces);
}

static void matcher_init(struct matcher *matcher)
{
	const struct native_stack *stack = matcher->stack;
	machine_init(&matcher->machine, stack->cpu, stack->snapshot);
	for (size_t i = 0, from = 0; i < CALLS_CHECKED; i++) {
		size_t host = matcher->hosts[i] = python_next_interpreter(matcher->codes->file, stack, from);
		if (host == stack->len)
			break;
		collect_traces(matcher, from ? from - 1 : 0, host, !i, &matcher->traces[i]);
		matcher->call_count++;
		from = host + 1;
	}
}

/* Where there is a _PyCFrame, it says just which frame its call is at. */
static enum weight weigh_frame(struct matcher *matcher, size_t call, const struct python_frame *frame)
{
	const struct python_layout *layout = &matcher->codes->layout;
	uint64_t current;
	if (layout->style == PYTHON_C_FRAMES &&
	    stack_memory_read(&matcher->machine.memory, frame->call + layout->c_frame_current, &current))
		return current == frame->address ? IN_PRESERVED_REGISTER : ABSENT;
	enum weight weight = ABSENT;
	vec_foreach (trace, &matcher->traces[call])
		if (trace->value == frame->address)
			weight = MAX(weight, trace->weight);
	return weight;
}

/* The interpreter points past the instruction that it is at. Of several pointers, that nearest to where the
 * frame was seen last is least likely to be left over. */
static enum weight weigh_instruction(const struct matcher *matcher, size_t call,
				     const struct python_frame *frame, int32_t *offset)
{
	enum weight weight = ABSENT;
	uint32_t size = matcher->codes->all.data[frame->code].lines.end;
	*offset = frame->offset;
	vec_foreach (trace, &matcher->traces[call]) {
		if (trace->value - frame->bytecode - 1 >= size || trace->value % 2 || trace->weight < weight)
			continue;
		int32_t found = (int32_t)(trace->value - frame->bytecode) - 2;
		if (trace->weight > weight ||
		    labs((long)found - frame->offset) < labs((long)*offset - frame->offset))
			*offset = found;
		weight = trace->weight;
	}
	return weight;
}

/* Whether the calls that a frame and its callers were seen in are the sample's, from `call` outwards. */
static bool fits_calls(struct matcher *matcher, uint32_t id, size_t call)
{
	const struct python_file *file = matcher->codes->file;
	const struct native_stack *stack = matcher->stack;
	size_t from = matcher->hosts[call];
	for (uint64_t inner_call = 0; id != NO_ID; id = matcher->seen->frames.data[id].caller) {
		const struct python_frame *frame = &matcher->seen->frames.data[id].frame;
		if (frame->call && frame->call == inner_call)
			continue;
		inner_call = frame->call;
		size_t next = python_next_interpreter(file, stack, from);
		size_t host = python_find_host(file, stack, frame->call, from);
		if (host == stack->len)
			return next == stack->len && !stack->is_whole;
		if (host > next || !stack->frames[host].address)
			return false;
		bool has_traces = host == next && call < matcher->call_count && matcher->traces[call].len;
		if (has_traces && weigh_frame(matcher, call, frame) == ABSENT)
			return false;
		call += host == next;
		from = host + 1;
	}
	return python_next_interpreter(file, stack, from) == stack->len;
}

static void try_frames_at(struct matcher *matcher, size_t call, uint64_t address, struct match *best)
{
	const struct observed_frame *frames = matcher->seen->frames.data;
	/* A frame object stays with its code, so its address alone says much. */
	bool needs_instruction = matcher->codes->layout.style != PYTHON_FRAME_OBJECTS && !matcher->is_settled;
	for (uint32_t id = map_get(&matcher->seen->by_address, address);
	     id != NO_ID && matcher->candidates++ < MOST_CANDIDATES; id = frames[id].next_at_address) {
		struct match match = {.frame = id};
		enum weight instruction = weigh_instruction(matcher, call, &frames[id].frame, &match.offset);
		if (instruction == ABSENT && needs_instruction)
			continue;
		match.has_instruction = instruction != ABSENT;
		match.score = 2 * instruction + weigh_frame(matcher, call, &frames[id].frame);
		bool is_better = best->frame == NO_ID || match.score > best->score ||
				 (match.score == best->score && frames[id].seen > frames[best->frame].seen);
		if (is_better && fits_calls(matcher, id, call))
			*best = match;
	}
}

static struct match match_call(struct matcher *matcher, size_t call)
{
	struct match best = {.frame = NO_ID};
	vec_foreach (trace, &matcher->traces[call])
		try_frames_at(matcher, call, trace->value, &best);
	return best;
}

static void add_frames(const struct observations *seen, struct match match, struct python_frames *frames)
{
	for (uint32_t id = match.frame; id != NO_ID; id = seen->frames.data[id].caller) {
		vec_push(&frames->all, seen->frames.data[id].frame);
		vec_last(&frames->all).offset = match.offset;
		match.offset = seen->frames.data[id].caller_offset;
	}
}

/* While the interpreter enters or leaves a function, it has no pointer to an instruction. But the same goes
 * for a function that has never been seen, so such a sample is explained only where those have become rare.
 */
static bool is_settled(const struct observations *seen)
{
	return seen->look_count >= LEAST_SETTLED_LOOKS && seen->novelty < MOST_SETTLED_NOVELTY &&
	       seen->doubt < MOST_SETTLED_DOUBT;
}

/* The function that runs may never have been seen, as one that returns within nanoseconds is not. The
 * interpreter's pointer to its instruction still says which it is, though not who called it. */
static bool find_unseen_frame(struct matcher *matcher, struct python_frame *frame)
{
	struct python_item found = {0}, item;
	vec_foreach (trace, &matcher->traces[0]) {
		if (trace->weight != IN_PRESERVED_REGISTER ||
		    !python_codes_frame_at(matcher->codes, trace->value, &item))
			continue;
		if (found.code && found.code != item.code)
			return false;
		found = item;
	}
	*frame = (struct python_frame){.bytecode = found.bytecode,
				       .call = matcher->stack->frames[matcher->hosts[0]].sp,
				       .code = found.code ? python_codes_find(matcher->codes, &found) : NO_ID,
				       .offset = found.offset};
	return frame->code != NO_ID;
}

/* Adds the function that runs, unless it is that of `known`. Gives its call, or 0 if nothing was added. */
static uint64_t add_unseen_frame(struct matcher *matcher, uint32_t known, struct python_frames *frames)
{
	struct python_frame unseen;
	if (!matcher->call_count || !find_unseen_frame(matcher, &unseen) ||
	    (known != NO_ID && matcher->seen->frames.data[known].frame.code == unseen.code))
		return 0;
	vec_push(&frames->all, unseen);
	return unseen.call;
}

/* Where its own call is not known, a gap goes into that of its neighbour. */
static void add_gap_in(uint64_t call, struct python_frames *frames)
{
	python_frames_add_gap(frames);
	vec_last(&frames->all).call = call;
}

/* For the innermost `count` calls of the interpreter, whose traces agree with no frame that was seen. */
static void add_unmatched_calls(struct matcher *matcher, size_t count, uint32_t caller,
				struct python_frames *frames)
{
	uint64_t innermost = add_unseen_frame(matcher, caller, frames);
	for (size_t i = 0; i < count; i++)
		add_gap_in(i ? 0 : innermost, frames);
}

/* Where no call's traces agree, only the frames that the thread had before and after the sample are certain.
 */
static void add_lasting_frames(struct matcher *matcher, struct python_frames *frames)
{
	uint32_t id = observations_lasting(matcher->seen, matcher->stack->time);
	uint64_t innermost = add_unseen_frame(matcher, id, frames);
	if (id == NO_ID) {
		add_gap_in(innermost, frames);
		return;
	}
	const struct python_frame *lasting = &matcher->seen->frames.data[id].frame;
	add_gap_in(lasting->call, frames);
	add_frames(matcher->seen, (struct match){.frame = id, .offset = lasting->offset}, frames);
}

/* Gives whether the traces agreed in full. */
static bool infer(struct matcher *matcher, struct python_frames *frames)
{
	for (size_t call = 0; call < matcher->call_count; call++) {
		struct match match = match_call(matcher, call);
		if (match.frame == NO_ID)
			continue;
		if (call)
			add_unmatched_calls(matcher, call, match.frame, frames);
		add_frames(matcher->seen, match, frames);
		return match.has_instruction && !call;
	}
	add_lasting_frames(matcher, frames);
	return false;
}

void python_infer(struct python_inference *inference, struct python_codes *codes,
		  const struct native_stack *stack, struct python_frames *frames)
{
	if (inference->threads.len > MOST_THREADS)
		python_inference_deinit(inference);
	uint32_t thread = map_number(&inference->by_tid, (uint32_t)stack->tid);
	if (thread == inference->threads.len)
		vec_resize(&inference->threads, thread + 1, 0);
	struct observations *seen = &inference->threads.data[thread];
	observations_look(seen, codes, stack->frames[0].sp);

	struct matcher matcher = {
		.codes = codes, .seen = seen, .stack = stack, .is_settled = is_settled(seen)};
	matcher_init(&matcher);
	note_in_share(&seen->doubt, !infer(&matcher, frames));
	for (size_t i = 0; i < matcher.call_count; i++)
		vec_deinit(&matcher.traces[i]);
}
