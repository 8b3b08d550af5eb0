#include "unwind/cpu.h"

#include "base/cursor.h"

static const struct cpu *const cpus[] = {&x86_64_cpu, &i386_cpu, &arm64_cpu};

const struct cpu *cpu_find(uint16_t machine)
{
	for (size_t i = 0; i < ARRAY_LEN(cpus); i++)
		if (cpus[i]->machine == machine)
			return cpus[i];
	return NULL;
}

struct calls cpu_calls_before(const struct cpu *cpu, struct str code, uint64_t return_address)
{
	struct calls calls = {0};
	for (uint8_t length = cpu->longest_call; length >= cpu->shortest_call; length--) {
		struct instruction call;
		if (length > code.len ||
		    !cpu->decode(str_skip(code, code.len - length), return_address - length, &call) ||
		    call.length != length || call.flow != FLOW_CALL)
			continue;
		if (call.via == NO_REGISTER) {
			calls.direct_length = length;
			calls.target = call.target;
		} else {
			calls.indirect_length = length;
		}
	}
	return calls;
}

struct snapshot cpu_narrow_snapshot(const struct cpu *cpu, const struct snapshot *snapshot)
{
	struct snapshot narrow = *snapshot;
	narrow.known = 0;
	for (unsigned bit = 0; bit < cpu->narrow->perf_bits; bit++) {
		uint8_t from = cpu->dwarf_of_perf_bit[bit], to = cpu->narrow->dwarf_of_perf_bit[bit];
		narrow.registers[to] = (uint32_t)snapshot->registers[from];
		narrow.known |= (snapshot->known >> from & 1) << to;
	}
	return narrow;
}

bool cpu_load_perf_registers(const struct cpu *cpu, uint64_t mask, struct str values,
			     struct snapshot *snapshot)
{
	struct cursor cursor = cursor_over("registers", values, 0);
	snapshot->known = 0;
	for (; mask; mask &= mask - 1) {
		unsigned bit = (unsigned)__builtin_ctzll(mask);
		uint64_t value = cursor_u64(&cursor);
		if (cursor.failed || bit >= cpu->perf_bits)
			break;
		uint8_t number = cpu->dwarf_of_perf_bit[bit];
		if (number != NO_REGISTER) {
			snapshot->registers[number] = value;
			snapshot->known |= UINT64_C(1) << number;
		}
	}
	uint64_t needed = UINT64_C(1) << cpu->program_counter | UINT64_C(1) << cpu->stack_pointer;
	if ((snapshot->known & needed) != needed)
		return false;
	snapshot->pc = snapshot->registers[cpu->program_counter];
	return true;
}
