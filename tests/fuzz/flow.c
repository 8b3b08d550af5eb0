/* The input is code without unwind tables, for each CPU, with and without a symbol. */
#include "unwind/flow/flow.h"

#include <elf.h>

#include "fuzz.h"

#define CODE 0x1000
#define QUESTIONS 8
#define MOST_BYTES 1024 /* longer code finds nothing new, and is slow */

static struct code_piece read_code(void *context, uint64_t address)
{
	const struct str *code = context;
	return address - CODE < code->len ? (struct code_piece){CODE, *code} : (struct code_piece){0};
}

static bool symbol_at(void *context, uint64_t address, struct code_symbol *symbol)
{
	*symbol = (struct code_symbol){CODE, CODE + ((const struct str *)context)->len / 2, "function", true};
	return address >= symbol->start && address < symbol->end;
}

static void list_code(void *context, range_vec *ranges)
{
	vec_push(ranges, (struct range){CODE, CODE + ((const struct str *)context)->len, 0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint16_t machines[] = {EM_X86_64, EM_386, EM_AARCH64};
	const struct cpu *cpu = size ? cpu_find(machines[data[0] / 4 % ARRAY_LEN(machines)]) : NULL;
	if (!cpu)
		return 0;
	struct str code = str_head((struct str){(const char *)data + 1, size - 1}, MOST_BYTES);
	struct program program = {cpu, &code, read_code, data[0] & 1 ? symbol_at : NULL,
				  .list_code = list_code};
	AUTO(flow_destroy) struct flow_analysis *flow = flow_create(program, data[0] & 2);
	for (size_t i = 0; i < QUESTIONS; i++) {
		uint64_t address = CODE + i * code.len / QUESTIONS;
		struct rule rule = flow_rule(flow, address, i % 4 == 3);
		if (rule.kind == RULE_NONE ? !rule.obstacle
					   : rule.kind != RULE_OFFSETS && rule.kind != RULE_EXPRESSIONS)
			abort();
		flow_check_call(flow, address, CODE);
	}
	return 0;
}
