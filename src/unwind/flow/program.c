#include "unwind/flow/program.h"

#define MAX_PADDING 64

struct str program_bytes(struct program *program, uint64_t address)
{
	struct code_piece *piece = &program->last;
	uint64_t offset = address - piece->address;
	if (offset >= piece->bytes.len || piece->bytes.len - offset < CODE_OVERLAP) {
		*piece = program->read(program->context, address);
		offset = address - piece->address;
	}
	return offset < piece->bytes.len ? str_skip(piece->bytes, offset) : STR("");
}

bool program_decode(struct program *program, uint64_t address, struct instruction *instruction)
{
	return program->cpu->decode(program_bytes(program, address), address, instruction);
}

uint64_t program_skip_padding(struct program *program, uint64_t address)
{
	uint64_t start = address;
	struct instruction next;
	while (address - start < MAX_PADDING && program_decode(program, address, &next) &&
	       next.flow == FLOW_PADDING)
		address += next.length;
	return address;
}

struct calls program_calls_before(struct program *program, uint64_t return_address)
{
	size_t length = program->cpu->longest_call;
	while (length && program_bytes(program, return_address - length).len < length)
		length--;
	struct str code = str_head(program_bytes(program, return_address - length), length);
	return cpu_calls_before(program->cpu, code, return_address);
}
