/* Rows of real unwind tables, against libdw's. */
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>

#include "base/strbuf.h"
#include "support.h"
#include "unwind/cpu.h"
#include "unwind/dwarf/row.h"

static struct image *open_image(const char *path)
{
	struct image *image = NULL;
	assert_ok(image_from_fd(open(path, O_RDONLY | O_CLOEXEC), path, IMAGE_MAPPED, &image));
	return image;
}

static const char *library_of(const void *function)
{
	Dl_info info;
	assert_true(dladdr(function, &info));
	return info.dli_fname;
}

/* libdw spells every place as an expression. It does not tell untouched from lost as the tables do. */
static bool is_same_place(const struct place *place, const Dwarf_Op *ops, size_t len)
{
	if (place->kind == PLACE_UNTOUCHED || place->kind == PLACE_LOST || !len)
		return (place->kind == PLACE_UNTOUCHED || place->kind == PLACE_LOST) == !len;
	if (place->kind == PLACE_IS_REGISTER)
		return len == 1 && ops[0].number == place->number &&
		       (ops[0].atom == DW_OP_bregx ? ops[0].number2 : 0) == place->offset;
	bool is_value = place->kind == PLACE_IS_OFFSET || place->kind == PLACE_IS_EXPRESSION;
	size_t first = ops[0].atom == DW_OP_call_frame_cfa;
	if (first && is_value != (ops[len - 1].atom == DW_OP_stack_value))
		return false;
	if (place->kind == PLACE_AT_OFFSET || place->kind == PLACE_IS_OFFSET)
		return (len > 1 && ops[1].atom == DW_OP_plus_uconst ? ops[1].number : 0) == place->offset;
	for (size_t i = first; i < len - (first && is_value); i++)
		if (ops[i].offset >= place->expression.len ||
		    (uint8_t)place->expression.ptr[ops[i].offset] != ops[i].atom)
			return false;
	return true;
}

static bool is_same_row(const struct frame_entry *entry, const struct row *row, Dwarf_Frame *theirs)
{
	bool is_signal_frame;
	Dwarf_Op spelled[3], *ops;
	size_t len;
	bool is_same = dwarf_frame_info(theirs, NULL, NULL, &is_signal_frame) == (int)entry->return_column &&
		       is_signal_frame == entry->is_signal_frame &&
		       dwarf_frame_cfa(theirs, &ops, &len) == 0 && is_same_place(&row->cfa, ops, len);
	for (int number = 0; is_same && number <= x86_64_cpu.return_address; number++)
		is_same = number == x86_64_cpu.stack_pointer ||
			  (dwarf_frame_register(theirs, number, spelled, &ops, &len) == 0 &&
			   is_same_place(&row->registers[number], ops, len));
	return is_same;
}

static uint64_t compare_row(const struct frame_table *table, Dwarf_CFI *cfi, uint64_t address)
{
	struct frame_entry entry;
	struct row row;
	uint64_t end = 0, their_end = 0;
	AUTO(free) Dwarf_Frame *theirs = NULL;
	if (!frame_table_find(table, address, &entry) || !row_at(&entry, address, &row, &end))
		fail_msg("%s: no row at %#lx", table->image->name, address);
	if (dwarf_cfi_addrframe(cfi, address, &theirs) != 0)
		fail_msg("%s: libdw has no row at %#lx", table->image->name, address);
	dwarf_frame_info(theirs, NULL, &their_end, NULL);
	if (!is_same_row(&entry, &row, theirs) ||
	    end != (their_end < entry.code.end ? their_end : entry.code.end))
		fail_msg("%s: the rows at %#lx differ", table->image->name, address);
	return end;
}

/* Gives the number of rows. */
static size_t compare_tables(struct image *ours, struct image *theirs)
{
	SCOPED(frame_table_deinit) struct frame_table table;
	frame_table_init_eh_frame(&table, ours);
	Dwarf_CFI *cfi = dwarf_getcfi_elf(theirs->elf);
	AUTO_VEC range_vec functions = {0};
	frame_table_list(&table, &functions);
	assert_true(!table.pairs.len || functions.len >= table.pairs.len / 8 * 99 / 100);
	size_t rows = 0;
	vec_foreach (function, &functions)
		for (uint64_t address = function->start; address < function->end; rows++)
			address = compare_row(&table, cfi, address);
	dwarf_cfi_end(cfi);
	return rows;
}

static size_t compare_file(const char *path)
{
	AUTO(image_destroy) struct image *image = open_image(path);
	return compare_tables(image, image);
}

static void agrees_with_libdw(void **state)
{
	assert_in_range(compare_file(library_of(getppid)), 10000, SIZE_MAX);
	assert_in_range(compare_file(library_of(dwarf_getcfi_elf)), 1000, SIZE_MAX);
}

static void needs_no_section_headers(void **state)
{
	AUTO(image_destroy) struct image *whole = open_image(library_of(getppid));
	SCOPED(strbuf_deinit) struct strbuf file = {0};
	size_t size = 0;
	const char *bytes = elf_rawfile(whole->elf, &size);
	strbuf_add(&file, (struct str){bytes, size});
	Elf64_Ehdr *header = (Elf64_Ehdr *)file.data;
	header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
	AUTO(image_destroy) struct image *bare = NULL;
	assert_ok(image_from_memory(strbuf_str(&file), "bare", &bare));
	assert_int_equal(compare_tables(bare, whole), compare_tables(whole, whole));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agrees_with_libdw),
		cmocka_unit_test(needs_no_section_headers),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
