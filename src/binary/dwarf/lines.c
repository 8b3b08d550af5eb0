#include "binary/dwarf/lines.h"

#include <dwarf.h>

#include "base/arena.h"
#include "base/strbuf.h"
#include "binary/names/ranges.h"

struct path_entry {
	struct str name;
	uint64_t folder;
	const char *whole; /* joined when first needed */
};
typedef VEC(struct path_entry) path_vec;

struct row {
	uint64_t address;
	uint32_t file, line;
};

struct line_table {
	const struct line_sections *sections;
	struct str base_folder;
	uint16_t version;
	bool is_64;
	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
	struct str operand_counts;
	path_vec folders, files;
	struct arena paths;

	struct cursor program; /* empty once it has been run */
	VEC(struct row) rows;
	range_vec sequences; /* the ids index `first_rows` */
	id_vec first_rows;   /* with the end of the rows after the last */
};

static uint64_t read_offset(const struct line_table *table, struct cursor *cursor)
{
	return table->is_64 ? cursor_u64(cursor) : cursor_u32(cursor);
}

static struct str string_at(struct str section, uint64_t offset)
{
	struct str rest = str_skip(section, offset);
	return str_split(&rest, '\0');
}

/* One field of a DWARF 5 entry: a text or a number. Every form takes at least one byte. */
static struct path_entry read_field(const struct line_table *table, struct cursor *header, uint64_t form)
{
	struct path_entry field = {.name = STR("")};
	if (form == DW_FORM_string)
		field.name = cursor_string(header);
	else if (form == DW_FORM_line_strp)
		field.name = string_at(table->sections->line_strings, read_offset(table, header));
	else if (form == DW_FORM_strp)
		field.name = string_at(table->sections->strings, read_offset(table, header));
	else if (form == DW_FORM_udata)
		field.folder = cursor_uleb(header);
	else if (form == DW_FORM_data1 || form == DW_FORM_data2)
		field.folder = form == DW_FORM_data1 ? cursor_u8(header) : cursor_u16(header);
	else if (form == DW_FORM_data4 || form == DW_FORM_data8 || form == DW_FORM_data16)
		cursor_skip(header, form == DW_FORM_data4 ? 4 : form == DW_FORM_data8 ? 8 : 16);
	else if (form == DW_FORM_block)
		cursor_skip(header, cursor_uleb(header));
	else
		cursor_fail(header);
	return field;
}

static void read_described_paths(const struct line_table *table, struct cursor *header, path_vec *paths)
{
	uint8_t field_count = cursor_u8(header);
	struct cursor description = *header;
	for (unsigned i = 0; i < 2U * field_count; i++)
		cursor_uleb(header);
	for (uint64_t count = cursor_uleb(header); count && field_count && !header->failed; count--) {
		struct path_entry path = {.name = STR("")};
		struct cursor fields = description;
		for (unsigned i = 0; i < field_count; i++) {
			uint64_t content = cursor_uleb(&fields);
			struct path_entry field = read_field(table, header, cursor_uleb(&fields));
			if (content == DW_LNCT_path)
				path.name = field.name;
			else if (content == DW_LNCT_directory_index)
				path.folder = field.folder;
		}
		vec_push(paths, path);
	}
}

/* Before DWARF 5 both lists count from 1. */
static void read_old_paths(struct cursor *header, bool are_files, path_vec *paths)
{
	struct path_entry path = {.name = STR("")};
	vec_push(paths, path);
	while ((path.name = cursor_string(header)).len) {
		if (are_files) {
			path.folder = cursor_uleb(header);
			cursor_uleb(header); /* time */
			cursor_uleb(header); /* size */
		}
		vec_push(paths, path);
	}
}

static bool read_header(struct line_table *table, struct cursor *section)
{
	uint32_t short_size = cursor_u32(section);
	table->is_64 = short_size == UINT32_MAX;
	table->program = cursor_slice(section, table->is_64 ? cursor_u64(section) : short_size);
	table->version = cursor_u16(&table->program);
	cursor_skip(&table->program, table->version >= 5 ? 2 : 0); /* sizes of address and segment */
	struct cursor header = cursor_slice(&table->program, read_offset(table, &table->program));
	table->instruction_size = cursor_u8(&header);
	cursor_skip(&header, table->version >= 4 ? 2 : 1); /* operations per instruction, default_is_stmt */
	table->line_base = (int8_t)cursor_u8(&header);
	table->line_range = cursor_u8(&header);
	table->opcode_base = cursor_u8(&header);
	table->operand_counts = cursor_bytes(&header, table->opcode_base - UINT64_C(1));
	if (table->version >= 5) {
		read_described_paths(table, &header, &table->folders);
		read_described_paths(table, &header, &table->files);
	} else {
		read_old_paths(&header, false, &table->folders);
		read_old_paths(&header, true, &table->files);
	}
	return !header.failed && table->line_range && table->version >= 2 && table->version <= 5;
}

struct line_table *line_table_create(const struct line_sections *sections, uint64_t offset,
				     const char *folder)
{
	struct line_table *table = xcalloc(1, sizeof *table);
	table->sections = sections;
	table->base_folder = str_from(folder);
	struct cursor section = image_cursor(sections->image, ".debug_line", sections->lines);
	cursor_skip(&section, offset);
	if (!read_header(table, &section))
		line_table_destroy(TAKE(table));
	return table;
}

void line_table_destroy(struct line_table *table)
{
	if (!table)
		return;
	vec_deinit(&table->folders);
	vec_deinit(&table->files);
	arena_deinit(&table->paths);
	vec_deinit(&table->rows);
	vec_deinit(&table->sequences);
	vec_deinit(&table->first_rows);
	free(table);
}

static void append_path(struct strbuf *path, struct str part)
{
	if (str_starts_with(part, STR("/")))
		path->len = 0;
	else if (path->len && part.len)
		strbuf_add_char(path, '/');
	while (path->len && str_strip_prefix(&part, STR("./")))
		continue;
	strbuf_add(path, part);
}

const char *line_table_file(struct line_table *table, uint64_t index)
{
	if (!table || index >= table->files.len || !table->files.data[index].name.len)
		return "";
	struct path_entry *file = &table->files.data[index];
	if (!file->whole) {
		SCOPED(strbuf_deinit) struct strbuf path = {0};
		/* In DWARF 5, folder 0 is the base folder itself. */
		bool has_base = table->version >= 5 && table->folders.len;
		append_path(&path, has_base ? table->folders.data[0].name : table->base_folder);
		if (file->folder && file->folder < table->folders.len)
			append_path(&path, table->folders.data[file->folder].name);
		append_path(&path, file->name);
		file->whole = arena_copy(&table->paths, strbuf_str(&path));
	}
	return file->whole;
}

/* Only the last row at an address counts, and only if it differs from the one before. */
static inline void add_row(struct line_table *table, struct row row)
{
	if (table->rows.len > vec_last(&table->first_rows)) {
		struct row *last = &vec_last(&table->rows);
		if (last->line == row.line && last->file == row.file)
			return;
		if (last->address == row.address) {
			*last = row;
			return;
		}
	}
	vec_push(&table->rows, row);
}

static void end_sequence(struct line_table *table, uint64_t end)
{
	uint32_t first = vec_last(&table->first_rows);
	uint64_t start = first < table->rows.len ? table->rows.data[first].address : 0;
	if (start >= end || !image_is_code(table->sections->image, start)) {
		table->rows.len = first;
		return;
	}
	vec_push(&table->sequences, (struct range){start, end, (uint32_t)table->first_rows.len - 1});
	vec_push(&table->first_rows, (uint32_t)table->rows.len);
}

static const struct row first_state = {.file = 1, .line = 1};

static void run_extended(struct line_table *table, struct cursor *program, struct row *state)
{
	struct cursor operation = cursor_slice(program, cursor_uleb(program));
	uint8_t opcode = cursor_u8(&operation);
	if (opcode == DW_LNE_set_address) {
		state->address = operation.left == 4 ? cursor_u32(&operation) : cursor_u64(&operation);
	} else if (opcode == DW_LNE_end_sequence) {
		end_sequence(table, state->address);
		*state = first_state;
	}
}

static void run_standard(struct line_table *table, struct cursor *program, uint8_t opcode, struct row *state)
{
	switch (opcode) {
	case DW_LNS_copy:
		add_row(table, *state);
		break;
	case DW_LNS_advance_pc:
		state->address += cursor_uleb(program) * table->instruction_size;
		break;
	case DW_LNS_advance_line:
		state->line += (uint32_t)cursor_sleb(program);
		break;
	case DW_LNS_set_file:
		state->file = (uint32_t)cursor_uleb(program);
		break;
	case DW_LNS_const_add_pc:
		state->address += (255U - table->opcode_base) / table->line_range * table->instruction_size;
		break;
	case DW_LNS_fixed_advance_pc:
		state->address += cursor_u16(program);
		break;
	default:
		for (uint8_t operands = (uint8_t)table->operand_counts.ptr[opcode - 1]; operands; operands--)
			cursor_uleb(program);
	}
}

static void run_program(struct line_table *table)
{
	struct cursor program = table->program;
	struct row state = first_state;
	table->program.left = 0;
	vec_push(&table->first_rows, 0);
	while (program.left) {
		uint8_t opcode = cursor_u8(&program);
		if (opcode >= table->opcode_base) {
			unsigned step = opcode - table->opcode_base;
			state.address += step / table->line_range * table->instruction_size;
			state.line += (uint32_t)table->line_base + step % table->line_range;
			add_row(table, state);
		} else if (opcode) {
			run_standard(table, &program, opcode, &state);
		} else {
			run_extended(table, &program, &state);
		}
	}
	ranges_seal(&table->sequences);
}

struct source_place line_table_find(struct line_table *table, uint64_t address)
{
	if (table && table->program.left)
		run_program(table);
	uint32_t sequence = table ? ranges_find(&table->sequences, address) : NO_ID;
	if (sequence == NO_ID)
		return (struct source_place){"", 0};
	const uint32_t *first = &table->first_rows.data[sequence];
	const struct row *rows = &table->rows.data[first[0]];
	const struct row *row =
		&rows[PARTITION_POINT(i, first[1] - first[0] - 1, rows[i + 1].address <= address)];
	return (struct source_place){line_table_file(table, row->file), row->line};
}
