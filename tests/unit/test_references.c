/* The sweep that finds the functions of stripped code. */
#include <elf.h>

#include "elf_fixture.h"
#include "support.h"
#include "unwind/flow/references.h"

enum { CODE = 0x1000, CLAIMED_BYTES = 1 << 20 };

struct section {
	struct str code;
	size_t reads;
};

static struct code_piece read_code(void *context, uint64_t address)
{
	struct section *section = context;
	section->reads++;
	return address - CODE < section->code.len ? (struct code_piece){CODE, section->code}
						  : (struct code_piece){0};
}

static void list_code(void *context, range_vec *ranges)
{
	vec_push(ranges, (struct range){CODE, CODE + CLAIMED_BYTES, 0});
}

static void a_section_that_claims_too_much_is_swept_only_as_far_as_its_file(void **state)
{
	/* No instruction; a call of the second ret; ret; ret. */
	struct section section = {.code = BYTES(0x06, 0xe8, 1, 0, 0, 0, 0xc3, 0xc3)};
	struct program program = {cpu_find(EM_X86_64), &section, read_code, .list_code = list_code};
	AUTO_VEC reference_vec references = {0};
	references_find(&program, &references);
	assert_int_equal(references.len, 1);
	assert_int_equal(references.data[0].target, CODE + 7);
	assert_in_range(section.reads, 1, 2 * section.code.len);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_section_that_claims_too_much_is_swept_only_as_far_as_its_file),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
