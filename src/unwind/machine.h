/* The state of a thread as the unwinder knows it at one frame: its registers, and its stack's memory. */
#pragma once

#include "unwind/cpu.h"

/* Memory beyond the pieces. `fetch` gives a piece that starts at or before the address and lasts until the
 * next call; it is empty if nothing can be read there. */
struct memory_source {
	struct stack_piece (*fetch)(void *context, uint64_t address);
	void *context;
};

struct stack_memory {
	const struct stack_piece *pieces;
	size_t piece_count;
	unsigned word_size;
	struct memory_source beyond;
	struct stack_piece window; /* the piece that was read last */
	size_t next_piece;
	uint64_t missed; /* the address of the last read that failed */
};

bool stack_memory_read_elsewhere(struct stack_memory *memory, uint64_t address, uint64_t *word);

static inline uint64_t word_mask(unsigned word_size)
{
	return UINT64_MAX >> (64 - 8 * word_size);
}

static inline bool stack_piece_read(const struct stack_piece *piece, uint64_t address, unsigned word_size,
				    uint64_t *word)
{
	uint64_t offset = address - piece->address;
	if (offset >= piece->bytes.len || piece->bytes.len - offset < word_size)
		return false;
	if (__builtin_expect(word_size == sizeof *word, 1)) {
		memcpy(word, piece->bytes.ptr + offset, sizeof *word);
	} else {
		uint32_t narrow;
		memcpy(&narrow, piece->bytes.ptr + offset, sizeof narrow);
		*word = narrow;
	}
	return true;
}

static inline bool stack_memory_read(struct stack_memory *memory, uint64_t address, uint64_t *word)
{
	return __builtin_expect(stack_piece_read(&memory->window, address, memory->word_size, word), 1) ||
	       stack_memory_read_elsewhere(memory, address, word);
}

static inline void stack_memory_prefetch(const struct stack_memory *memory, uint64_t address)
{
	if (address - memory->window.address < memory->window.bytes.len)
		__builtin_prefetch(memory->window.bytes.ptr + (address - memory->window.address));
}

/* Whether a piece lies above the last read that failed, which then fell into a hole and not off the end. */
bool stack_memory_missed_hole(const struct stack_memory *memory);

struct machine {
	const struct cpu *cpu;
	struct stack_memory memory;
	uint64_t pc, sp;
	uint64_t registers[SNAPSHOT_REGISTERS];
	uint64_t known; /* bit n: registers[n] is valid, unless the register was saved */
	/* Where a callee saved each of cpu.preserved, or 0. Few are ever needed, so they are read on demand.
	 */
	uint64_t saved_at[MAX_PRESERVED];
};

enum outcome { OUTCOME_OK, OUTCOME_UNREADABLE, OUTCOME_INVALID };

/* Borrows the snapshot's pieces. */
void machine_init(struct machine *machine, const struct cpu *cpu, const struct snapshot *snapshot);
/* By DWARF number. */
enum outcome machine_register(struct machine *machine, uint64_t number, uint64_t *value);
/* Where a callee has saved the register, or 0. */
uint64_t machine_saved_at(struct machine *machine, uint64_t number);
void machine_set_register(struct machine *machine, unsigned number, uint64_t value);
void machine_forget_register(struct machine *machine, unsigned number);
