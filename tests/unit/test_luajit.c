/* The rules within LuaJIT's traces, on code in the shape that it compiles. */
#include <elf.h>

#include "support.h"
#include "unwind/x86/luajit.h"

enum { CODE = 0x1000, INTERPRETER_FRAME = 96 };

/* A side trace that spills 16 bytes more than its parent's 32, with what is spilled at each instruction. */
static const struct {
	struct str bytes;
	int spills;
} trace[] = {
	{STR("\x44\x8b\xfb"), 32},				   /* mov %ebx,%r15d */
	{STR("\x48\x83\xc4\xf0"), 32},				   /* add $-16,%rsp */
	{STR("\x41\xc7\x86\x38\xf1\xff\xff\x07\x00\x00\x00"), 48}, /* movl $7,vmstate(%r14) */
	{STR("\x0f\x57\xf6"), 48},				   /* xorps %xmm6,%xmm6 */
	{STR("\x48\x83\xc4\x30"), 48},				   /* add $48,%rsp */
	{STR("\xe9\x00\x10\x00\x00"), 0},			   /* jmp to the root trace */
};

static struct code_piece read_code(void *context, uint64_t address)
{
	struct str code = strbuf_str(context);
	return address - CODE < code.len ? (struct code_piece){CODE, code} : (struct code_piece){0};
}

static void each_instruction_of_side_traces_in_a_row(void **state)
{
	SCOPED(strbuf_deinit) struct strbuf code = {0};
	for (size_t i = 0; i < 2 * ARRAY_LEN(trace); i++)
		strbuf_add(&code, trace[i % ARRAY_LEN(trace)].bytes);
	struct program program = {cpu_find(EM_X86_64), &code, .read = read_code};
	uint64_t address = CODE;
	for (size_t i = 0; i < 2 * ARRAY_LEN(trace); i++) {
		struct rule rule = x86_64_luajit_rule(&program, address, true);
		assert_int_equal(rule.kind, RULE_OFFSETS);
		assert_int_equal(rule.cfa_offset, INTERPRETER_FRAME + trace[i % ARRAY_LEN(trace)].spills);
		address += trace[i % ARRAY_LEN(trace)].bytes.len;
	}
	assert_int_equal(x86_64_luajit_rule(&program, address, true).kind, RULE_NONE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(each_instruction_of_side_traces_in_a_row)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
