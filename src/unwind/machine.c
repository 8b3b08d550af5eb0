#include "unwind/machine.h"

bool stack_memory_read_elsewhere(struct stack_memory *memory, uint64_t address, uint64_t *word)
{
	/* Unwinding climbs the stack, so the search starts after the piece that served last. */
	for (size_t tried = 0; tried < memory->piece_count; tried++) {
		if (memory->next_piece == memory->piece_count)
			memory->next_piece = 0;
		const struct stack_piece *piece = &memory->pieces[memory->next_piece++];
		if (stack_piece_read(piece, address, memory->word_size, word)) {
			memory->window = *piece;
			return true;
		}
	}
	memory->missed = address;
	if (!memory->beyond.fetch)
		return false;
	memory->window = memory->beyond.fetch(memory->beyond.context, address);
	return stack_piece_read(&memory->window, address, memory->word_size, word);
}

bool stack_memory_missed_hole(const struct stack_memory *memory)
{
	for (size_t i = 0; i < memory->piece_count; i++)
		if (memory->pieces[i].address > memory->missed)
			return true;
	return false;
}

void machine_init(struct machine *machine, const struct cpu *cpu, const struct snapshot *snapshot)
{
	machine->cpu = cpu;
	machine->memory = (struct stack_memory){.pieces = snapshot->pieces,
						.piece_count = snapshot->piece_count,
						.word_size = cpu->word_size};
	machine->pc = snapshot->pc;
	machine->sp = snapshot->registers[cpu->stack_pointer];
	machine->known = snapshot->known;
	memcpy(machine->registers, snapshot->registers, sizeof machine->registers);
	memset(machine->saved_at, 0, sizeof machine->saved_at);
}

static uint64_t *save_slot(struct machine *machine, uint64_t number)
{
	for (size_t i = 0; i < machine->cpu->preserved_count; i++)
		if (machine->cpu->preserved[i] == number)
			return &machine->saved_at[i];
	return NULL;
}

uint64_t machine_saved_at(struct machine *machine, uint64_t number)
{
	const uint64_t *slot = save_slot(machine, number);
	return slot ? *slot : 0;
}

enum outcome machine_register(struct machine *machine, uint64_t number, uint64_t *value)
{
	if (number == machine->cpu->stack_pointer || number == machine->cpu->program_counter) {
		*value = number == machine->cpu->stack_pointer ? machine->sp : machine->pc;
		return OUTCOME_OK;
	}
	const uint64_t *slot = save_slot(machine, number);
	if (slot && *slot)
		return stack_memory_read(&machine->memory, *slot, value) ? OUTCOME_OK : OUTCOME_UNREADABLE;
	if (number && number == machine->cpu->vector_length)
		number = VECTOR_LENGTH_REGISTER;
	if (number >= SNAPSHOT_REGISTERS || !(machine->known >> number & 1))
		return OUTCOME_INVALID;
	*value = machine->registers[number];
	return OUTCOME_OK;
}

void machine_set_register(struct machine *machine, unsigned number, uint64_t value)
{
	machine_forget_register(machine, number);
	machine->registers[number] = value;
	machine->known |= UINT64_C(1) << number;
}

void machine_forget_register(struct machine *machine, unsigned number)
{
	uint64_t *slot = save_slot(machine, number);
	if (slot)
		*slot = 0;
	machine->known &= ~(UINT64_C(1) << number);
}
