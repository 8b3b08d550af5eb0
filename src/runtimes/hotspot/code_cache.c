#include "runtimes/hotspot/code_cache.h"

#define MOST_HEAPS 8
#define FREE_SEGMENT 0xff
#define MOST_SEGMENT_HOPS 8192
#define LARGEST_FRAME_WORDS (1 << 17)
#define MOST_PC_DESCS (1 << 17)
#define DEEPEST_INLINING 256
#define MOST_STUBS 2048
#define MOST_PCS (1 << 20)
#define LONGEST_NAME 128

/* StubCodeDesc, which the tables leave out. */
enum { STUB_NEXT = 0, STUB_NAME = 16, STUB_BEGIN = 24, STUB_END = 32 };

static void blob_deinit(struct blob *blob)
{
	ways_out_deinit(&blob->ways);
	vec_deinit(&blob->descs);
}

void code_cache_deinit(struct code_cache *cache)
{
	vec_foreach (blob, &cache->blobs) {
		blob_deinit(*blob);
		free(*blob);
	}
	vec_deinit(&cache->blobs);
	vec_deinit(&cache->heaps);
	map_deinit(&cache->blobs_by_start);
	map_deinit(&cache->blobs_by_pc);
	map_deinit(&cache->stub_frames);
	java_methods_deinit(&cache->methods);
}

void code_cache_locate(struct code_cache *cache)
{
	const struct hotspot_layout *layout = cache->methods.layout;
	struct target_memory *memory = &cache->methods.process->memory;
	uint64_t heaps = memory_u64(memory, layout->heaps), queue = memory_u64(memory, layout->interpreter);
	uint32_t count = memory_u32(memory, heaps + layout->array_length);
	for (size_t i = cache->heaps.len; i < count && i < MOST_HEAPS; i++) {
		uint64_t heap = memory_u64(memory, memory_u64(memory, heaps + layout->array_data) + 8 * i);
		vec_push(&cache->heaps,
			 (struct code_heap){
				 memory_u64(memory, heap + layout->heap_memory + layout->space_low),
				 memory_u64(memory, heap + layout->heap_memory + layout->space_limit),
				 memory_u64(memory, heap + layout->heap_segments + layout->space_low),
				 memory_u32(memory, heap + layout->heap_segment_shift) % 32});
	}
	cache->interpreter = memory_u64(memory, queue + layout->queue_buffer);
	cache->interpreter_end = cache->interpreter + memory_u32(memory, queue + layout->queue_limit);
	cache->call_stub_return = memory_u64(memory, layout->call_stub_return);
}

static const struct code_heap *heap_of(const struct code_cache *cache, uint64_t address)
{
	vec_foreach (heap, &cache->heaps)
		if (address >= heap->low && address < heap->limit)
			return heap;
	return NULL;
}

bool code_cache_holds(const struct code_cache *cache, uint64_t address)
{
	return heap_of(cache, address);
}

/* Each segment of a heap has a byte that says how far back to go towards the start of its block. */
static uint64_t find_start(struct code_cache *cache, uint64_t address)
{
	const struct hotspot_layout *layout = cache->methods.layout;
	struct target_memory *memory = &cache->methods.process->memory;
	const struct code_heap *heap = heap_of(cache, address);
	if (!heap)
		return 0;
	uint64_t segment = (address - heap->low) >> heap->segment_shift;
	uint8_t back = 1;
	for (size_t hops = 0; back && hops < MOST_SEGMENT_HOPS; hops++, segment -= back)
		if (!memory_read(memory, heap->segments + segment, &back, 1) || back == FREE_SEGMENT ||
		    back > segment)
			return 0;
	uint64_t block = heap->low + (segment << heap->segment_shift);
	return memory_u8(memory, block + layout->block_is_used) ? block + layout->block_size : 0;
}

static uint64_t identify(struct code_cache *cache, uint64_t start, enum blob_kind kind)
{
	const struct hotspot_layout *layout = cache->methods.layout;
	struct target_memory *memory = &cache->methods.process->memory;
	uint32_t compile_id = kind == BLOB_METHOD ? memory_u32(memory, start + layout->compile_id) : 0;
	return hash_pair(memory_u64(memory, start + layout->blob_name), compile_id);
}

static void read_descs(struct code_cache *cache, struct blob *blob, uint64_t at, uint64_t end)
{
	const struct hotspot_layout *layout = cache->methods.layout;
	struct target_memory *memory = &cache->methods.process->memory;
	for (size_t i = 0; at < end && i < MOST_PC_DESCS; i++, at += layout->pc_desc_size) {
		struct pc_desc desc = {memory_u32(memory, at + layout->pc_desc_offset),
				       memory_u32(memory, at + layout->pc_desc_scope), 0};
		if (desc.offset < blob->end - blob->code &&
		    (!blob->descs.len || desc.offset > vec_last(&blob->descs).offset))
			vec_push(&blob->descs, desc);
	}
}

static bool read_compiled(struct code_cache *cache, struct blob *blob)
{
	const struct hotspot_layout *layout = cache->methods.layout;
	struct target_memory *memory = &cache->methods.process->memory;
	uint64_t start = blob->start, descs = memory_u32(memory, start + layout->pc_descs);
	blob->method = memory_u64(memory, start + layout->method_of_code);
	memory_refresh(memory); /* an earlier look could have found the method's predecessor */
	const struct java_method *method = java_methods_find(&cache->methods, blob->method);
	if (!method || method->tenure.end < memory->sample_time)
		return false;
	tenure_follow(&blob->tenure, &method->tenure, true);
	blob->frame = java_method_frame(&cache->methods, method, 0, 0);
	blob->original_pc = memory_u32(memory, start + layout->original_pc);
	if (layout->code_begin != VM_ABSENT) {
		blob->scopes = memory_u64(memory, start + layout->scopes_begin);
		blob->metadata = start + memory_u32(memory, start + layout->metadata);
		blob->deoptimizer = memory_u64(memory, start + layout->deopt_begin);
		read_descs(cache, blob, start + descs,
			   start + memory_u32(memory, start + layout->dependencies));
		return true;
	}
	uint64_t data = memory_u64(memory, start + layout->immutable_data);
	blob->scopes = data + memory_u32(memory, start + layout->scopes_offset);
	blob->metadata = layout->mutable_data != VM_ABSENT
				 ? memory_u64(memory, start + layout->mutable_data) +
					   memory_u32(memory, start + layout->relocation_size)
				 : start + memory_u32(memory, start + layout->data_offset) +
					   memory_u16(memory, start + layout->metadata);
	blob->deoptimizer = start + memory_u32(memory, start + layout->deopt_offset);
	read_descs(cache, blob, data + descs, blob->scopes);
	return true;
}

static bool read_blob(struct code_cache *cache, struct blob *blob)
{
	const struct hotspot_layout *layout = cache->methods.layout;
	struct runtime_process *process = cache->methods.process;
	struct target_memory *memory = &process->memory;
	uint64_t start = blob->start;
	SCOPED(strbuf_deinit) struct strbuf name = {0};
	if (!memory_read_text(memory, memory_u64(memory, start + layout->blob_name), LONGEST_NAME, &name))
		return false;
	blob->kind = str_ends_with(strbuf_str(&name), STR("nmethod"))  ? BLOB_METHOD
		     : str_find(strbuf_str(&name), STR("ontinuation")) ? BLOB_CONTINUATION
		     : str_starts_with(strbuf_str(&name), STR("I2C"))  ? BLOB_ADAPTERS
								       : BLOB_STUBS;
	blob->identity = identify(cache, start, blob->kind);
	blob->tenure = tenure_begin(memory);
	blob->end = start + memory_u32(memory, start + layout->blob_size);
	blob->code = layout->code_begin != VM_ABSENT
			     ? memory_u64(memory, start + layout->code_begin)
			     : start + memory_u32(memory, start + layout->code_offset);
	uint32_t words = memory_u32(memory, start + layout->blob_frame_words);
	blob->frame_bytes = words < LARGEST_FRAME_WORDS ? 8 * words : 0;
	/* It has had 16 bits since 23, and never needed more. */
	int16_t framed_at = (int16_t)memory_u16(memory, start + layout->blob_framed_at);
	blob->framed_at = framed_at >= 0 ? blob->code + (uint64_t)framed_at : 0;
	if (blob->code < start || blob->code > blob->end)
		return false;
	if (blob->kind == BLOB_METHOD)
		return read_compiled(cache, blob);
	blob->frame = script_named_frame(process->frames, strbuf_str(&name), JAVA_MODULE, FRAME_JIT);
	return true;
}

static bool is_current(struct code_cache *cache, struct blob *blob)
{
	const struct target_memory *memory = &cache->methods.process->memory;
	if (tenure_is_fresh(&blob->tenure, memory))
		return true;
	if (identify(cache, blob->start, blob->kind) != blob->identity)
		return false;
	tenure_extend(&blob->tenure, memory);
	return true;
}

static uint32_t function_of(const struct code_cache *cache, const struct blob *blob)
{
	return cache->methods.process->frames->frames.data[blob->frame].function;
}

static void follow(const struct code_cache *cache, struct blob *blob, const struct blob *former)
{
	if (former)
		tenure_follow(&blob->tenure, &former->tenure,
			      function_of(cache, blob) == function_of(cache, former));
}

/* `former` is the one that was last found at the same instruction, or NULL. */
static uint32_t load_blob(struct code_cache *cache, uint64_t start, const struct blob *former)
{
	uint32_t id = map_get(&cache->blobs_by_start, start);
	if (id != NO_ID && is_current(cache, cache->blobs.data[id]))
		return id;
	struct blob blob = {.start = start};
	if (!start || !read_blob(cache, &blob))
		return NO_ID;
	follow(cache, &blob, former);
	follow(cache, &blob, id == NO_ID ? NULL : cache->blobs.data[id]);
	vec_push(&cache->blobs, (struct blob *)xmalloc(sizeof blob));
	*vec_last(&cache->blobs) = blob;
	return *map_slot(&cache->blobs_by_start, start) = (uint32_t)cache->blobs.len - 1;
}

struct blob *code_cache_find(struct code_cache *cache, uint64_t address)
{
	uint32_t id = map_get(&cache->blobs_by_pc, address);
	struct blob *known =
		id != NO_ID && address < cache->blobs.data[id]->end ? cache->blobs.data[id] : NULL;
	if (known && is_current(cache, known))
		return known;
	id = load_blob(cache, find_start(cache, address), known);
	/* Code that has been replaced is still that of an older sample, if only it has a call there. */
	if (id == NO_ID || (known && blob_has_call_before(known, address + 1) &&
			    !blob_has_call_before(cache->blobs.data[id], address + 1)))
		return known;
	if (cache->blobs_by_pc.entries.len > MOST_PCS)
		map_deinit(&cache->blobs_by_pc);
	*map_slot(&cache->blobs_by_pc, address) = id;
	return address < cache->blobs.data[id]->end ? cache->blobs.data[id] : NULL;
}

/* Code that has been freed since is taken to have lasted until the sample, unless its method has gone too. */
bool blob_was_running(struct code_cache *cache, const struct blob *blob)
{
	struct target_memory *memory = &cache->methods.process->memory;
	if (!tenure_has_begun(&blob->tenure, memory))
		return false;
	if (memory->sample_time <= blob->tenure.end)
		return true;
	const struct java_method *method = java_methods_find(&cache->methods, blob->method);
	return method && method->function == function_of(cache, blob) &&
	       tenure_holds(&method->tenure, memory);
}

static size_t first_desc_from(const struct blob *blob, uint64_t pc)
{
	return PARTITION_POINT(i, blob->descs.len, blob->code + blob->descs.data[i].offset < pc);
}

bool blob_has_call_before(const struct blob *blob, uint64_t pc)
{
	size_t at = first_desc_from(blob, pc);
	return at < blob->descs.len && blob->code + blob->descs.data[at].offset == pc;
}

/* A scope is the offset of its caller's, the number of its method, and its bytecode's index plus one. */
static uint32_t decode_scopes(struct code_cache *cache, const struct blob *blob, uint32_t scope)
{
	struct java_methods *methods = &cache->methods;
	uint32_t numbers[DEEPEST_INLINING], indices[DEEPEST_INLINING], frame = 0;
	size_t depth = 0;
	for (; scope && depth < DEEPEST_INLINING; depth++) {
		uint64_t at = blob->scopes + scope;
		scope = java_read_number(methods, &at);
		numbers[depth] = java_read_number(methods, &at);
		indices[depth] = java_read_number(methods, &at);
	}
	while (!scope && depth--) {
		uint64_t slot = blob->metadata + 8 * (uint64_t)(numbers[depth] - 1);
		const struct java_method *method =
			java_methods_find(methods, memory_u64(&methods->process->memory, slot));
		if (!method)
			return 0;
		/* The blob's data may have been freed since it was read. */
		if (!frame && method->function != function_of(cache, blob))
			return 0;
		frame = java_method_frame(methods, method, indices[depth] - 1, frame);
	}
	return frame;
}

static uint32_t find_stub(struct code_cache *cache, const struct blob *blob, uint64_t pc)
{
	struct runtime_process *process = cache->methods.process;
	struct target_memory *memory = &process->memory;
	uint64_t list = ((const struct hotspot_file *)process->file)->symbols[STUB_LIST];
	uint64_t stub = list ? memory_u64(memory, process->bias + list) : 0;
	SCOPED(strbuf_deinit) struct strbuf name = {0};
	for (size_t i = 0; stub && i < MOST_STUBS; i++, stub = memory_u64(memory, stub + STUB_NEXT)) {
		uint64_t begin = memory_u64(memory, stub + STUB_BEGIN),
			 end = memory_u64(memory, stub + STUB_END);
		if (blob->code <= begin && begin <= pc && pc < end && end <= blob->end &&
		    memory_read_text(memory, memory_u64(memory, stub + STUB_NAME), LONGEST_NAME, &name))
			return script_named_frame(process->frames, strbuf_str(&name), JAVA_MODULE, FRAME_JIT);
	}
	return blob->frame;
}

uint32_t blob_frame(struct code_cache *cache, struct blob *blob, uint64_t pc, bool is_stopped)
{
	if (blob->kind != BLOB_METHOD) {
		uint32_t *frame = map_slot(&cache->stub_frames, pc ^ blob->identity);
		return *frame = *frame == NO_ID ? find_stub(cache, blob, pc - !is_stopped) : *frame;
	}
	size_t at = first_desc_from(blob, pc + is_stopped);
	while (at < blob->descs.len && !blob->descs.data[at].scope)
		at++;
	if (at == blob->descs.len)
		return blob->frame;
	struct pc_desc *desc = &blob->descs.data[at];
	if (!desc->frame)
		desc->frame = decode_scopes(cache, blob, desc->scope);
	return desc->frame ? desc->frame : blob->frame;
}
