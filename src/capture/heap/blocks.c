#include "capture/heap/blocks.h"

#include <sys/param.h>

void heap_blocks_deinit(struct heap_blocks *heap)
{
	vec_foreach (process, &heap->processes) {
		vec_deinit(&process->blocks);
		vec_deinit(&process->mappings);
	}
	vec_deinit(&heap->processes);
	map_deinit(&heap->by_pid);
	vec_deinit(&heap->ended);
	vec_deinit(&heap->at_peak);
}

static struct process_heap *process_of(struct heap_blocks *heap, int32_t pid)
{
	uint32_t number = map_number(&heap->by_pid, (uint32_t)pid);
	if (number == heap->processes.len)
		vec_push(&heap->processes, (struct process_heap){0});
	return &heap->processes.data[number];
}

static void insert(block_vec *blocks, size_t at, struct heap_block block)
{
	vec_push(blocks, block);
	memmove(blocks->data + at + 1, blocks->data + at, (blocks->len - 1 - at) * sizeof block);
	blocks->data[at] = block;
}

static size_t first_from(const block_vec *blocks, uint64_t id)
{
	return PARTITION_POINT(i, blocks->len, blocks->data[i].id < id);
}

/* The ids of blocks come almost in order, so little moves. */
static void add(struct heap_blocks *heap, block_vec *blocks, struct heap_block block)
{
	block.serial = ++heap->serial;
	insert(blocks,
	       blocks->len && vec_last(blocks).id > block.id ? first_from(blocks, block.id) : blocks->len,
	       block);
	heap->level += block.bytes;
	if (heap->level <= heap->peak)
		return;
	heap->peak = heap->level;
	heap->peak_serial = block.serial;
	heap->at_peak.len = 0;
}

static void end_block(struct heap_blocks *heap, struct heap_block block, enum block_fate fate, int64_t time)
{
	struct ended_block ended = {block, MAX(time, block.start), fate};
	heap->level -= block.bytes;
	vec_push(&heap->ended, ended);
	if (block.serial <= heap->peak_serial)
		vec_push(&heap->at_peak, ended);
}

void heap_allocate(struct heap_blocks *heap, int32_t pid, struct heap_block block)
{
	add(heap, &process_of(heap, pid)->blocks, block);
}

static void close_gaps(struct process_heap *process)
{
	size_t kept = 0;
	vec_foreach (block, &process->blocks)
		if (block->serial)
			process->blocks.data[kept++] = *block;
	process->blocks.len = kept;
	process->left = 0;
}

void heap_free(struct heap_blocks *heap, int32_t pid, uint64_t id, int64_t time)
{
	struct process_heap *process = process_of(heap, pid);
	size_t at = first_from(&process->blocks, id);
	struct heap_block *block = at < process->blocks.len ? &process->blocks.data[at] : NULL;
	if (!block || block->id != id || !block->serial)
		return;
	end_block(heap, *block, FATE_FREED, time);
	block->serial = 0;
	if (++process->left > process->blocks.len / 2)
		close_gaps(process);
}

/* The kernel works in whole pages. */
static uint64_t end_of(uint64_t start, uint64_t size)
{
	return start + roundup(size, (uint64_t)getpagesize());
}

/* So that none of them straddles the address. The first part keeps the count. */
static void split_at(block_vec *mappings, uint64_t address)
{
	size_t at = first_from(mappings, address);
	struct heap_block *first = at ? &mappings->data[at - 1] : NULL;
	if (!first || address - first->id >= (uint64_t)first->bytes)
		return;
	struct heap_block second = *first;
	first->bytes = (int64_t)(address - first->id);
	second.id = address;
	second.bytes -= first->bytes;
	second.count = 0;
	insert(mappings, at, second);
}

bool heap_unmap(struct heap_blocks *heap, int32_t pid, uint64_t start, uint64_t size, int64_t time)
{
	block_vec *mappings = &process_of(heap, pid)->mappings;
	if (start % (uint64_t)getpagesize()) /* the call failed */
		return false;
	split_at(mappings, start);
	split_at(mappings, end_of(start, size));
	size_t first = first_from(mappings, start), last = first_from(mappings, end_of(start, size));
	if (first >= last)
		return false;
	for (size_t i = first; i < last; i++)
		end_block(heap, mappings->data[i], FATE_FREED, time);
	memmove(mappings->data + first, mappings->data + last,
		(mappings->len - last) * sizeof *mappings->data);
	mappings->len -= last - first;
	return true;
}

void heap_map(struct heap_blocks *heap, int32_t pid, struct heap_block mapping)
{
	heap_unmap(heap, pid, mapping.id, mapping.size, mapping.start);
	add(heap, &process_of(heap, pid)->mappings, mapping);
}

bool heap_has_process(const struct heap_blocks *heap, int32_t pid)
{
	uint32_t number = map_get(&heap->by_pid, (uint32_t)pid);
	return number != NO_ID &&
	       heap->processes.data[number].blocks.len + heap->processes.data[number].mappings.len;
}

static void end_each(struct heap_blocks *heap, block_vec *blocks, enum block_fate fate, int64_t time)
{
	vec_foreach (block, blocks)
		if (block->serial)
			end_block(heap, *block, fate, time);
	vec_deinit(blocks);
}

void heap_end_process(struct heap_blocks *heap, int32_t pid, enum block_fate fate, int64_t time)
{
	if (!heap_has_process(heap, pid))
		return;
	struct process_heap *process = process_of(heap, pid);
	end_each(heap, &process->blocks, fate, time);
	end_each(heap, &process->mappings, fate, time);
	process->left = 0;
}

void heap_end_all(struct heap_blocks *heap, enum block_fate fate, int64_t time)
{
	vec_foreach (entry, &heap->by_pid.entries)
		heap_end_process(heap, (int32_t)entry->key, fate, time);
}
