#include "runtimes/v8/compiled.h"

#include "base/clock.h"

#define LARGEST_CODE (2 << 20)
#define PAGE_BYTES 4096
#define MOST_PCS (1 << 20)
#define DEEPEST_INLINING 128
#define INLINING_BYTES 16 /* a place, and the index of a function among the literals */

enum { STREAM_CODE = 8, WRAPPED_SHARED = 8 };

static void code_deinit(struct v8_code *code)
{
	vec_deinit(&code->positions);
	vec_deinit(&code->inlinings);
	ways_out_deinit(&code->ways);
}

void v8_codes_deinit(struct v8_codes *codes)
{
	vec_foreach (code, &codes->all) {
		code_deinit(*code);
		free(*code);
	}
	vec_deinit(&codes->all);
	map_deinit(&codes->by_holder);
	map_deinit(&codes->by_pc);
	map_deinit(&codes->barren_pages);
}

static uint64_t code_object(const struct v8_heap *heap, uint64_t holder)
{
	return heap->layout->stream_type < 0 ? holder : v8_field(heap, holder, STREAM_CODE);
}

/* False unless a Code object says that its instructions are in `code->holder`. */
static bool read_extent(const struct v8_heap *heap, struct v8_code *code)
{
	const struct v8_layout *layout = heap->layout;
	uint64_t object = v8_cast(heap, code_object(heap, code->holder), layout->code_type);
	code->start = layout->stream_type < 0 ? object - 1 + (uint64_t)layout->code_start
					      : v8_field(heap, object, layout->code_start);
	code->end = code->start + (uint32_t)v8_field(heap, object, layout->code_size);
	code->identity = hash_pair(v8_field(heap, object, layout->code_positions - 8), code->end);
	return object && code->start - code->holder < 256 && code->end - code->start <= LARGEST_CODE;
}

/* Objects in the code space have no index, so this goes back to the nearest word that is the holders' map. */
static bool find_holder(struct v8_codes *codes, const struct v8_heap *heap, uint64_t address,
			struct v8_code *code)
{
	int32_t type = heap->layout->stream_type < 0 ? heap->layout->code_type : heap->layout->stream_type;
	for (uint64_t at = address - address % 8, word; address - at < LARGEST_CODE; at -= 8) {
		if (!memory_read(&heap->process->memory, at, &word, sizeof word))
			return false;
		/* Some versions give each worker a map of its own, at the same place in another page. */
		bool is_likely = codes->holder_map ? word % PAGE_BYTES == codes->holder_map % PAGE_BYTES
						   : v8_is_object(word);
		code->holder = at + 1;
		if (is_likely && !(word >> 48) && v8_cast(heap, code->holder, type) &&
		    read_extent(heap, code)) {
			codes->holder_map = word;
			return address >= code->start && address < code->end;
		}
	}
	return false;
}

static uint32_t function_of_literal(struct v8_functions *functions, uint64_t value)
{
	const struct v8_heap *heap = &functions->heap;
	if (v8_cast(heap, value, heap->layout->shared_wrapper_type))
		value = v8_field(heap, value, WRAPPED_SHARED);
	return v8_function_of_shared(functions, value);
}

static void read_optimized(struct v8_functions *functions, uint64_t data, uint64_t table,
			   struct v8_code *code)
{
	const struct v8_heap *heap = &functions->heap;
	const struct v8_layout *layout = heap->layout;
	code->function =
		function_of_literal(functions, v8_element(heap, data, (uint32_t)layout->deopt_shared));
	v8_read_positions(heap, table, &code->positions);
	uint64_t literals = v8_element(heap, data, (uint32_t)layout->deopt_literals);
	SCOPED(strbuf_deinit) struct strbuf bytes = {0};
	v8_read_bytes(heap, v8_element(heap, data, (uint32_t)layout->deopt_inlining), V8_ARRAY_DATA, &bytes);
	struct cursor cursor = cursor_over("inlining positions", strbuf_str(&bytes), 0);
	while (cursor.left >= INLINING_BYTES && code->inlinings.len < UINT16_MAX) {
		struct v8_inlining inlining = {code->function, v8_unpack_position(cursor_u64(&cursor))};
		int32_t literal = (int32_t)cursor_u64(&cursor);
		if (literal >= 0)
			inlining.function =
				function_of_literal(functions, v8_element(heap, literals, (uint32_t)literal));
		vec_push(&code->inlinings, inlining);
	}
}

/* The kinds after baseline are the optimizing compilers'. Each uses the same two fields in its own way. */
static void read_code(struct v8_functions *functions, struct v8_code *code, const uint64_t hints[V8_HINTS])
{
	const struct v8_heap *heap = &functions->heap;
	const struct v8_layout *layout = heap->layout;
	uint64_t object = code_object(heap, code->holder);
	uint64_t data = v8_field(heap, object, layout->code_positions - 8),
		 table = v8_field(heap, object, layout->code_positions);
	int32_t kind = (int32_t)v8_field(heap, object, layout->code_flags) & layout->code_kind_mask;
	code->is_javascript = kind >= layout->baseline_kind;
	code->function = NO_ID;
	if (kind > layout->baseline_kind) {
		read_optimized(functions, data, table, code);
	} else if (kind == layout->baseline_kind) {
		uint64_t bytecode = v8_bytecode_of(heap, data);
		code->function = v8_function_of_bytecode(functions, bytecode, hints);
		if (code->function != NO_ID)
			v8_read_baseline_positions(heap, table, bytecode,
						   &functions->all.data[code->function].positions,
						   &code->positions);
	}
}

/* Code whose function could not be found is read again for each batch of samples. Each sample's hints are
 * heard, since those of an earlier one may have led to a function that has been collected. */
static bool is_current(struct v8_functions *functions, struct v8_code *code, const uint64_t hints[V8_HINTS])
{
	const struct v8_heap *heap = &functions->heap;
	uint32_t function =
		code->function == NO_ID ? NO_ID : v8_function_successor(functions, code->function, hints);
	if (function != NO_ID && function != code->function)
		return false;
	if (tenure_is_fresh(&code->tenure, &heap->process->memory))
		return true;
	struct v8_code now = {.holder = code->holder};
	if ((code->is_javascript && function == NO_ID) || !read_extent(heap, &now) ||
	    now.identity != code->identity)
		return false;
	tenure_extend(&code->tenure, &heap->process->memory);
	return true;
}

static void follow(const struct v8_functions *functions, struct v8_code *code, const struct v8_code *former)
{
	if (former && former->holder && former->function != NO_ID)
		tenure_follow(&code->tenure, &former->tenure,
			      v8_is_same_function(functions, code->function, former->function));
}

struct v8_code *v8_codes_find(struct v8_codes *codes, struct v8_functions *functions, uint64_t address,
			      const uint64_t hints[V8_HINTS])
{
	const struct v8_heap *heap = &functions->heap;
	uint32_t id = map_get(&codes->by_pc, address), second = (uint32_t)(monotonic_ns() / NS_PER_SECOND);
	struct v8_code *known =
		id != NO_ID && address < codes->all.data[id]->end ? codes->all.data[id] : NULL;
	if (known && is_current(functions, known, hints))
		return known;
	struct v8_code code = {0};
	if (!known && map_get(&codes->barren_pages, address / PAGE_BYTES) == second)
		return NULL;
	if (!find_holder(codes, heap, address, &code)) {
		if (!known && address - code.holder > PAGE_BYTES * UINT64_C(16))
			*map_slot(&codes->barren_pages, address / PAGE_BYTES) = second;
		return known;
	}
	id = map_number(&codes->by_holder, code.holder);
	if (id == codes->all.len)
		vec_push(&codes->all, (struct v8_code *)xcalloc(1, sizeof code));
	struct v8_code *found = codes->all.data[id];
	if (!found->holder || !is_current(functions, found, hints)) {
		code.tenure = tenure_begin(&heap->process->memory);
		read_code(functions, &code, hints);
		follow(functions, &code, known);
		follow(functions, &code, found);
		code_deinit(found);
		*found = code;
	}
	if (codes->by_pc.entries.len > MOST_PCS)
		map_deinit(&codes->by_pc);
	*map_slot(&codes->by_pc, address) = id;
	return found;
}

static uint32_t frame_at(const struct v8_code *code, struct v8_functions *functions,
			 struct v8_position position)
{
	struct v8_inlining calls[DEEPEST_INLINING];
	size_t depth = 0;
	for (; (size_t)position.inlining < code->inlinings.len && depth < DEEPEST_INLINING; depth++) {
		const struct v8_inlining *inlining = &code->inlinings.data[position.inlining];
		calls[depth] = (struct v8_inlining){inlining->function, position};
		position = inlining->call;
	}
	uint32_t frame = v8_function_frame(functions, code->function,
					   position.inlining < 0 ? position.character : -1, 0);
	while (depth-- && calls[depth].function != NO_ID)
		frame = v8_function_frame(functions, calls[depth].function, calls[depth].call.character,
					  frame);
	return frame;
}

uint32_t v8_code_frame(struct v8_code *code, struct v8_functions *functions, uint64_t address)
{
	struct v8_position *position = v8_find_position(&code->positions, (uint32_t)(address - code->start));
	if (!position)
		return v8_function_frame(functions, code->function, -1, 0);
	if (!position->frame)
		position->frame = frame_at(code, functions, *position);
	return position->frame;
}
