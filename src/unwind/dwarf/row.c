#include "unwind/dwarf/row.h"

#include <dwarf.h>
#include <sys/param.h>

/* Three instructions have their first operand in the low bits of their code. */
enum { OPERAND_BITS = 0x3f };

struct program {
	const struct frame_entry *entry;
	struct cursor code;
	uint64_t address; /* where `row` starts */
	struct row *row;
	const struct row *initial; /* as the CIE left it */
	struct row *remembered;
	size_t remembered_count;
};

static void set_place(struct program *program, uint64_t number, struct place place)
{
	if (number < SNAPSHOT_REGISTERS)
		program->row->registers[number] = place;
}

static void restore_place(struct program *program, uint64_t number)
{
	if (number < SNAPSHOT_REGISTERS)
		program->row->registers[number] = program->initial->registers[number];
}

static uint64_t read_factored(struct program *program)
{
	return cursor_uleb(&program->code) * program->entry->data_factor;
}

static uint64_t read_signed_factored(struct program *program)
{
	return (uint64_t)cursor_sleb(&program->code) * program->entry->data_factor;
}

static uint8_t read_register(struct program *program)
{
	uint64_t number = cursor_uleb(&program->code);
	return (uint8_t)MIN(number, SNAPSHOT_REGISTERS);
}

static struct str read_expression(struct program *program)
{
	return cursor_bytes(&program->code, cursor_uleb(&program->code));
}

/* clang-format off */
/* The rest of an instruction that gives a register a place. */
static struct place read_place(struct program *program, uint8_t opcode)
{
	switch (opcode) {
	case DW_CFA_same_value:                   return (struct place){.kind = PLACE_UNTOUCHED};
	case DW_CFA_undefined:                    return (struct place){.kind = PLACE_LOST};
	case DW_CFA_offset_extended:              return (struct place){PLACE_AT_OFFSET, .offset = read_factored(program)};
	case DW_CFA_offset_extended_sf:           return (struct place){PLACE_AT_OFFSET, .offset = read_signed_factored(program)};
	case DW_CFA_GNU_negative_offset_extended: return (struct place){PLACE_AT_OFFSET, .offset = -read_factored(program)};
	case DW_CFA_val_offset:                   return (struct place){PLACE_IS_OFFSET, .offset = read_factored(program)};
	case DW_CFA_val_offset_sf:                return (struct place){PLACE_IS_OFFSET, .offset = read_signed_factored(program)};
	case DW_CFA_register:                     return (struct place){PLACE_IS_REGISTER, .number = read_register(program)};
	case DW_CFA_expression:                   return (struct place){PLACE_AT_EXPRESSION, .expression = read_expression(program)};
	case DW_CFA_val_expression:               return (struct place){PLACE_IS_EXPRESSION, .expression = read_expression(program)};
	default:                                  cursor_fail(&program->code); return (struct place){0};
	}
}
/* clang-format on */

/* As in libgcc, an expression leaves the register and the offset for later instructions to take up again. */
static void define_cfa(struct program *program, uint8_t opcode)
{
	struct place *cfa = &program->row->cfa;
	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf || opcode == DW_CFA_def_cfa_register) {
		cfa->kind = PLACE_IS_REGISTER;
		cfa->number = read_register(program);
	}
	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset)
		cfa->offset = cursor_uleb(&program->code);
	if (opcode == DW_CFA_def_cfa_sf || opcode == DW_CFA_def_cfa_offset_sf)
		cfa->offset = read_signed_factored(program);
	if (opcode == DW_CFA_def_cfa_expression) {
		cfa->kind = PLACE_IS_EXPRESSION;
		cfa->expression = read_expression(program);
	}
}

static void remember_row(struct program *program)
{
	if (program->remembered_count < MAX_REMEMBERED_ROWS)
		program->remembered[program->remembered_count++] = *program->row;
	else
		cursor_fail(&program->code);
}

static void restore_row(struct program *program)
{
	if (program->remembered_count)
		*program->row = program->remembered[--program->remembered_count];
	else
		cursor_fail(&program->code);
}

static void advance(struct program *program, uint64_t steps)
{
	program->address += steps * program->entry->code_factor;
}

/* clang-format off */
static void execute(struct program *program, uint8_t opcode)
{
	struct cursor *code = &program->code;
	uint64_t number = opcode & OPERAND_BITS;
	switch (opcode > OPERAND_BITS ? opcode & ~OPERAND_BITS : opcode) {
	case DW_CFA_nop:
	case DW_CFA_AARCH64_negate_ra_state: break; /* every return address is stripped of its signature */
	case DW_CFA_GNU_args_size:    cursor_uleb(code); break;
	case DW_CFA_advance_loc:      advance(program, number); break;
	case DW_CFA_advance_loc1:     advance(program, cursor_u8(code)); break;
	case DW_CFA_advance_loc2:     advance(program, cursor_u16(code)); break;
	case DW_CFA_advance_loc4:     advance(program, cursor_u32(code)); break;
	case DW_CFA_set_loc:          program->address = frame_table_read_address(code, program->entry->address_encoding); break;
	case DW_CFA_offset:           set_place(program, number, read_place(program, DW_CFA_offset_extended)); break;
	case DW_CFA_restore:          restore_place(program, number); break;
	case DW_CFA_restore_extended: restore_place(program, cursor_uleb(code)); break;
	case DW_CFA_remember_state:   remember_row(program); break;
	case DW_CFA_restore_state:    restore_row(program); break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
	case DW_CFA_def_cfa_expression: define_cfa(program, opcode); break;
	default:
		number = cursor_uleb(code);
		set_place(program, number, read_place(program, opcode));
	}
}
/* clang-format on */

/* Stops at the end of `code`, or when the next row starts past `address`. */
static bool run(struct program *program, struct cursor code, uint64_t address)
{
	program->code = code;
	while (program->code.left && program->address <= address)
		execute(program, cursor_u8(&program->code));
	return !program->code.failed;
}

bool row_at(const struct frame_entry *entry, uint64_t address, struct row *row, uint64_t *end)
{
	struct row initial = {0}, remembered[MAX_REMEMBERED_ROWS];
	struct program program = {entry, .address = entry->code.start, .row = &initial, .initial = &initial,
				  .remembered = remembered};
	if (!run(&program, entry->common_instructions, address))
		return false;
	*row = initial;
	program.row = row;
	if (!run(&program, entry->instructions, address))
		return false;
	*end = program.address > address ? MIN(program.address, entry->code.end) : entry->code.end;
	return true;
}
