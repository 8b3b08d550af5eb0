#include "runtimes/common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/process_memory.h"
#include "base/table.h"

#define WAYS 4
#define LEAST_UNCACHED_BYTES 8192
/* Enough for a stack of thousands of functions that are all new, and a bound on what damage can cost. */
#define READS_PER_SAMPLE 32768

void memory_deinit(struct target_memory *memory)
{
	if (memory->is_open && memory->fd >= 0)
		close(memory->fd);
	vec_deinit(&memory->copies);
	free(memory->blocks);
	*memory = (struct target_memory){0};
}

void memory_begin_sample(struct target_memory *memory, int32_t tid, int64_t time)
{
	memory->tid = tid;
	memory->oldest_read = monotonic_ns();
	memory->fresh_since = memory->sample_time = MIN(time, memory->oldest_read);
	memory->was_late = false;
	memory->reads_left = READS_PER_SAMPLE;
	memory->copies.len = 0;
}

void memory_refresh(struct target_memory *memory)
{
	memory->fresh_since = monotonic_ns();
}

/* The file stays with the program that it was opened on, whatever becomes of the pid, and it fails on a page
 * for which userfaultfd would make process_vm_readv() wait. But only its owner and root may open it. */
static bool read_process(struct target_memory *memory, uint64_t address, void *buffer, size_t size)
{
	if (!memory->tid || memory->is_gone || !memory->reads_left || address > INT64_MAX - size)
		return false;
	memory->reads_left--;
	if (!memory->is_open) {
		AUTO(free) char *path = xasprintf("/proc/%d/mem", memory->tid);
		WITH_PRIVILEGE(TO_INSPECT_PROCESSES);
		memory->fd = open(path, O_RDONLY | O_CLOEXEC);
		memory->is_open = memory->fd >= 0 || errno != ENOENT;
	}
	if (memory->fd >= 0) {
		ssize_t got = pread(memory->fd, buffer, size, (off_t)address);
		memory->is_gone = got == 0;
		return got == (ssize_t)size;
	}
	return read_process_memory(memory->tid, address, buffer, size) == (ssize_t)size;
}

struct memory_block *memory_slot(struct target_memory *memory, uint64_t start)
{
	if (!memory->blocks)
		memory->blocks = xcalloc(MEMORY_BLOCKS, sizeof *memory->blocks);
	struct memory_block *set = &memory->blocks[hash_pair(start, 0) % (MEMORY_BLOCKS / WAYS) * WAYS],
			    *oldest = set;
	for (struct memory_block *block = set; block < set + WAYS; block++) {
		if (block->address == start)
			return block;
		oldest = block->read_at < oldest->read_at ? block : oldest;
	}
	return oldest;
}

/* The bytes from `address` to the end of its block; none if they cannot be had. */
static struct str from_block(struct target_memory *memory, uint64_t address)
{
	uint64_t start = address - address % MEMORY_BLOCK_BYTES;
	if (!start)
		return STR("");
	struct memory_block *block = memory_slot(memory, start);
	if (block->address != start || block->read_at < memory->fresh_since) {
		char bytes[MEMORY_BLOCK_BYTES];
		int64_t now = monotonic_ns();
		if (read_process(memory, start, bytes, sizeof bytes)) {
			block->address = start;
			block->read_at = now;
			memcpy(block->bytes, bytes, sizeof bytes);
		} else if (block->address != start || !memory->is_gone) {
			return STR("");
		}
	}
	if (!memory->is_gone)
		memory->oldest_read = MIN(memory->oldest_read, block->read_at);
	return str_skip((struct str){block->bytes, MEMORY_BLOCK_BYTES}, address - start);
}

static struct str bytes_at(struct target_memory *memory, uint64_t address)
{
	vec_foreach (copy, &memory->copies)
		if (address - copy->address < copy->bytes.len)
			return str_skip(copy->bytes, address - copy->address);
	return from_block(memory, address);
}

bool memory_read(struct target_memory *memory, uint64_t address, void *buffer, size_t size)
{
	for (size_t done = 0; done < size;) {
		struct str bytes = str_head(bytes_at(memory, address + done), size - done);
		if (!bytes.len) {
			memset(buffer, 0, size);
			return false;
		}
		memcpy((char *)buffer + done, bytes.ptr, bytes.len);
		done += bytes.len;
	}
	return true;
}

bool memory_read_bytes(struct target_memory *memory, uint64_t address, size_t size, struct strbuf *bytes)
{
	bytes->len = 0;
	if (size >= LEAST_UNCACHED_BYTES && memory->tid && !memory->copies.len) {
		vec_reserve(bytes, size);
		bytes->len = read_process(memory, address, bytes->data, size) ? size : 0;
		return bytes->len;
	}
	while (bytes->len < size) {
		struct str part = str_head(bytes_at(memory, address + bytes->len), size - bytes->len);
		if (!part.len) {
			bytes->len = 0;
			return false;
		}
		strbuf_add(bytes, part);
	}
	return true;
}

bool memory_read_text(struct target_memory *memory, uint64_t address, size_t limit, struct strbuf *text)
{
	text->len = 0;
	for (struct str part;
	     (part = str_head(bytes_at(memory, address + text->len), limit - text->len)).len;) {
		const char *end = str_find_char(part, '\0');
		strbuf_add(text, end ? str_between(part.ptr, end) : part);
		if (end)
			return true;
	}
	text->len = 0;
	return false;
}
