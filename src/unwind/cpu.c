#include "unwind/cpu.h"

#include "base/cursor.h"

static const struct cpu *const cpus[] = {&x86_64_cpu};

const struct cpu *cpu_find(uint16_t machine)
{
	for (size_t i = 0; i < ARRAY_LEN(cpus); i++)
		if (cpus[i]->machine == machine)
			return cpus[i];
	return NULL;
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
	uint64_t needed = UINT64_C(1) << cpu->return_address | UINT64_C(1) << cpu->stack_pointer;
	if ((snapshot->known & needed) != needed)
		return false;
	snapshot->pc = snapshot->registers[cpu->return_address];
	return true;
}
