/* The input is a function's unwind rules, and also its code, its registers and its stack. */
#include "unwind/unwinder.h"
#include "../unit/elf_fixture.c" // NOLINT(bugprone-suspicious-include): a fuzzer is one file
#include "binary/elf/image.h"
#include "fuzz.h"
#include "unwind/dwarf/cfi.h"

#define FUNCTION_BYTES 64

struct library {
	struct image *image;
	struct frame_table table;
	struct arena arena;
};

/* Every address is in the function, so that any bytes make a deep stack. */
static bool find_code(void *context, uint64_t address, struct code *code)
{
	struct library *library = context;
	uint64_t offset = address % FUNCTION_BYTES, row_end;
	if (cfi_rule(&x86_64_cpu, &library->table, FIXTURE_CODE + offset, &library->arena, &code->rule,
		     &row_end))
		return true;
	struct str bytes = image_bytes_at(library->image, FIXTURE_CODE, FUNCTION_BYTES);
	struct code_context around = {str_head(bytes, offset), str_skip(bytes, offset)};
	code->rule = x86_64_cpu.rule_from_code(around, address / FUNCTION_BYTES % (LINKER_PLT + 1));
	return true;
}

static struct derivation derive_nothing(void *context, struct derivation_request request)
{
	(void)context, (void)request;
	return (struct derivation){{.kind = RULE_NONE}, .trusts_frame_pointer = true};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct str input = {(const char *)data, size};
	struct cursor cursor = cursor_over("input", input, 0);
	struct fixture_function function = {FIXTURE_CODE, FUNCTION_BYTES / 2,
					    .code = str_head(input, FUNCTION_BYTES)};
	function.is_signal_frame = cursor_u8(&cursor) & 1;
	function.rules = cursor_bytes(&cursor, cursor_u8(&cursor));
	SCOPED(strbuf_deinit) struct strbuf file = {0};
	fixture_add_file(&file, (struct fixture){&function, .count = 1});
	struct library library = {0};
	if (image_from_memory(strbuf_str(&file), "library", &library.image))
		abort();
	frame_table_init_eh_frame(&library.table, library.image);

	struct stack_piece piece = {0, input};
	struct snapshot snapshot = {
		.pc = cursor_u8(&cursor), .known = 0x1ffff, .pieces = &piece, .piece_count = 1};
	for (unsigned number = 0; number < x86_64_cpu.return_address; number++)
		snapshot.registers[number] = cursor_u8(&cursor);
	SCOPED(unwinder_deinit) struct unwinder unwinder;
	unwinder_init(&unwinder);
	unwind(&unwinder, &x86_64_cpu, &snapshot,
	       &(struct code_map){find_code, &library, 1, .analyst.derive = derive_nothing});

	arena_deinit(&library.arena);
	frame_table_deinit(&library.table);
	image_destroy(library.image);
	return 0;
}
