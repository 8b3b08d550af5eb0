#include "binary/elf/frame_table.h"

#include <dwarf.h>

#include "base/bounds.h"

/* An encoding says how a number is stored in its low bits, and what it is relative to in its high ones. */
enum { STORAGE_BITS = 0x0f, BASE_BITS = 0xf0 };
enum { PAIR_BYTES = 8, LONGEST_AUGMENTATION = 8 };

/* clang-format off */
static uint64_t read_number(struct cursor *cursor, uint8_t encoding)
{
	switch (encoding & STORAGE_BITS) {
	case DW_EH_PE_uleb128: return cursor_uleb(cursor);
	case DW_EH_PE_sleb128: return (uint64_t)cursor_sleb(cursor);
	case DW_EH_PE_udata2:  return cursor_u16(cursor);
	case DW_EH_PE_sdata2:  return (uint64_t)(int16_t)cursor_u16(cursor);
	case DW_EH_PE_udata4:  return cursor_u32(cursor);
	case DW_EH_PE_sdata4:  return (uint64_t)(int32_t)cursor_u32(cursor);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:  return cursor_u64(cursor);
	default:               cursor_fail(cursor); return 0;
	}
}
/* clang-format on */

uint64_t frame_table_read_address(struct cursor *cursor, uint8_t encoding)
{
	uint64_t base = encoding & BASE_BITS ? cursor->offset : 0;
	if (encoding & BASE_BITS & ~DW_EH_PE_pcrel)
		cursor_fail(cursor);
	return base + read_number(cursor, encoding);
}

/* "absptr" is as wide as the file's addresses. */
static uint8_t with_size(const struct frame_table *table, uint8_t encoding)
{
	if ((encoding & STORAGE_BITS) != DW_EH_PE_absptr)
		return encoding;
	return encoding | (table->is_64 ? DW_EH_PE_udata8 : DW_EH_PE_udata4);
}

/* A CIE or an FDE, from after the field that tells which it is. */
struct record {
	struct cursor body;
	bool is_cie;
	uint64_t cie; /* of an FDE: a place in `records` */
};

static struct record take_record(const struct frame_table *table, struct cursor *records)
{
	uint64_t size = cursor_u32(records);
	bool is_long = size == UINT32_MAX;
	struct record record = {.body = cursor_slice(records, is_long ? cursor_u64(records) : size)};
	uint64_t place = record.body.offset - table->records.offset;
	uint64_t id = is_long ? cursor_u64(&record.body) : cursor_u32(&record.body);
	record.is_cie = id == (!table->is_debug_frame ? 0 : is_long ? UINT64_MAX : UINT32_MAX);
	record.cie = table->is_debug_frame ? id : place - id;
	return record;
}

static struct record record_at(const struct frame_table *table, uint64_t place)
{
	struct cursor records = table->records;
	cursor_skip(&records, place);
	return take_record(table, &records);
}

/* Each letter stands for a field of `data`. After one that is not known, no field can be found. */
static bool read_augmentation(const struct frame_table *table, struct str letters, struct cursor data,
			      struct frame_entry *entry)
{
	for (size_t i = 0; i < letters.len; i++) {
		if (letters.ptr[i] == 'R')
			entry->address_encoding = with_size(table, cursor_u8(&data));
		else if (letters.ptr[i] == 'P') /* the routine that handles exceptions */
			read_number(&data, with_size(table, cursor_u8(&data)));
		else if (letters.ptr[i] == 'L')
			cursor_u8(&data);
		else if (letters.ptr[i] == 'S')
			entry->is_signal_frame = true;
		else
			break;
	}
	return !data.failed;
}

/* `has_data` says whether its FDEs have augmentation data too. */
static bool read_cie(const struct frame_table *table, struct record record, struct frame_entry *entry,
		     bool *has_data)
{
	struct cursor *body = &record.body;
	*entry = (struct frame_entry){.address_encoding = with_size(table, DW_EH_PE_absptr)};
	uint8_t version = cursor_u8(body);
	struct str head = str_head((struct str){body->at, body->left}, LONGEST_AUGMENTATION);
	struct str letters = str_split(&head, '\0');
	if (!record.is_cie || (version != 1 && version != 3 && version != 4) ||
	    letters.len == LONGEST_AUGMENTATION)
		return false;
	cursor_skip(body, letters.len + 1);
	if (version == 4)
		cursor_skip(body, 2); /* the sizes of an address and of a segment selector */
	entry->code_factor = cursor_uleb(body);
	entry->data_factor = (uint64_t)cursor_sleb(body);
	entry->return_column = version == 1 ? cursor_u8(body) : cursor_uleb(body);
	*has_data = str_strip_prefix(&letters, STR("z"));
	struct cursor data = cursor_slice(body, *has_data ? cursor_uleb(body) : 0);
	entry->common_instructions = *body;
	return (*has_data || !letters.len || str_equal(letters, STR("S"))) &&
	       read_augmentation(table, letters, data, entry);
}

/* Linkers leave the entries of discarded functions in .debug_frame, with a start that is not in the code. */
static bool read_fde(const struct frame_table *table, struct record record, struct frame_entry *entry)
{
	bool has_data;
	if (record.is_cie || record.body.failed ||
	    !read_cie(table, record_at(table, record.cie), entry, &has_data))
		return false;
	struct cursor *body = &record.body;
	entry->code.start = frame_table_read_address(body, entry->address_encoding);
	entry->code.end = entry->code.start + read_number(body, entry->address_encoding);
	cursor_skip(body, has_data ? cursor_uleb(body) : 0);
	entry->instructions = *body;
	return !body->failed && body->left + entry->common_instructions.left <= MAX_UNWIND_ENTRY_BYTES &&
	       entry->code.start < entry->code.end &&
	       (!table->image || image_is_code(table->image, entry->code.end - 1)) && entry->code.start;
}

void frame_table_list(const struct frame_table *table, range_vec *ranges)
{
	struct cursor records = table->records;
	for (uint64_t place; records.left && (place = records.offset - table->records.offset) < NO_ID;) {
		struct frame_entry entry;
		if (read_fde(table, take_record(table, &records), &entry))
			vec_push(ranges, (struct range){entry.code.start, entry.code.end, (uint32_t)place});
	}
}

static void set_records(struct frame_table *table, struct str bytes, uint64_t address)
{
	table->records = image_cursor(table->image, "unwind tables", bytes);
	table->records.offset = address;
	/* The addresses in a kernel module make sense only once it has been relocated. */
	if (!table->pairs.len && table->image->type != ET_REL) {
		frame_table_list(table, &table->listed);
		ranges_seal(&table->listed);
	}
}

/* Reads .eh_frame_hdr, and gives the address of .eh_frame, or 0. */
static uint64_t read_search_table(struct frame_table *table)
{
	/* Version 1, and the encodings that every linker uses: of that address, the count and the pairs. */
	const struct str version = STR("\x01\x1b"), with_pairs = STR("\x03\x3b");
	GElf_Phdr segment;
	if (!image_program_header(table->image, PT_GNU_EH_FRAME, &segment))
		return 0;
	struct cursor header = image_cursor(table->image, ".eh_frame_hdr",
					    image_bytes_at(table->image, segment.p_vaddr, segment.p_filesz));
	header.offset = table->pairs_base = segment.p_vaddr;
	if (!str_equal(cursor_bytes(&header, version.len), version))
		return 0;
	bool has_pairs = str_equal(cursor_bytes(&header, with_pairs.len), with_pairs);
	uint64_t address = frame_table_read_address(&header, DW_EH_PE_pcrel | DW_EH_PE_sdata4);
	if (has_pairs)
		table->pairs = cursor_array(&header, cursor_u32(&header), PAIR_BYTES);
	return address;
}

void frame_table_init_eh_frame(struct frame_table *table, struct image *image)
{
	*table = (struct frame_table){.image = image, .is_64 = image->is_64};
	uint64_t address = read_search_table(table);
	GElf_Shdr header;
	if (image_section(image, ".eh_frame", &header))
		set_records(table, image_section_bytes(image, ".eh_frame"), header.sh_addr);
	else if (address) /* the section headers are gone */
		set_records(table, image_bytes_at(image, address, UINT64_MAX), address);
}

void frame_table_init_debug_frame(struct frame_table *table, struct image *image)
{
	*table = (struct frame_table){.image = image, .is_64 = image->is_64, .is_debug_frame = true};
	set_records(table, image_section_bytes(image, ".debug_frame"), 0);
}

void frame_table_init_bytes(struct frame_table *table, struct str bytes, uint64_t address, bool is_64)
{
	*table =
		(struct frame_table){.is_64 = is_64, .records = cursor_over("unwind tables", bytes, address)};
	frame_table_list(table, &table->listed);
	ranges_seal(&table->listed);
}

void frame_table_deinit(struct frame_table *table)
{
	vec_deinit(&table->listed);
	*table = (struct frame_table){0};
}

static inline uint64_t pair_address(const struct frame_table *table, size_t offset)
{
	struct cursor field = image_cursor(table->image, ".eh_frame_hdr", str_skip(table->pairs, offset));
	return table->pairs_base + (uint64_t)(int32_t)cursor_u32(&field);
}

/* The place of the one FDE that may cover the address, or NO_ID. */
static uint64_t find_place(const struct frame_table *table, uint64_t address)
{
	size_t after = PARTITION_POINT(i, table->pairs.len / PAIR_BYTES,
				       pair_address(table, i * PAIR_BYTES) <= address);
	return after ? pair_address(table, after * PAIR_BYTES - sizeof(uint32_t)) - table->records.offset
		     : ranges_find(&table->listed, address);
}

bool frame_table_find(const struct frame_table *table, uint64_t address, struct frame_entry *entry)
{
	uint64_t place = find_place(table, address);
	return place != NO_ID && read_fde(table, record_at(table, place), entry) &&
	       range_holds(&entry->code, address);
}
