#include "unwind/sources/binary_code.h"

#include "base/bounds.h"
#include "base/map.h"
#include "unwind/sources/binary_rules.h"

/* A live file is copied, so only the parts that are needed are read. */
#define CHUNK_BYTES (UINT64_C(64) << 10)

struct binary_code {
	const struct cpu *cpu;
	struct binary *binary;
	struct map chunk_ids; /* by address */
	VEC(struct str) chunks;
};

static void release(void *context)
{
	struct binary_code *code = context;
	map_deinit(&code->chunk_ids);
	vec_deinit(&code->chunks);
	free(code);
}

static struct code_piece read_code(void *context, uint64_t address)
{
	struct binary_code *code = context;
	struct image *image = binary_image(code->binary);
	vec_foreach (segment, &image->segments) {
		uint64_t offset = address - segment->address;
		if (!segment->executable || offset >= segment->file_size)
			continue;
		uint64_t start = address - offset % CHUNK_BYTES;
		uint32_t id = map_number(&code->chunk_ids, start);
		if (id == code->chunks.len)
			vec_push(&code->chunks, image_bytes_at(image, start, CHUNK_BYTES + CODE_OVERLAP));
		return (struct code_piece){start, code->chunks.data[id]};
	}
	return (struct code_piece){0};
}

static bool symbol_at(void *context, uint64_t address, struct code_symbol *symbol)
{
	struct range extent;
	const struct elf_symbol *found =
		binary_symbol(((struct binary_code *)context)->binary, address, &extent);
	if (found)
		*symbol = (struct code_symbol){found->address, extent.end, found->name, found->has_size};
	return found;
}

static bool symbol_or_entry_at(void *context, uint64_t address, struct code_symbol *symbol)
{
	struct frame_entry entry;
	if (symbol_at(context, address, symbol) && symbol->has_size)
		return true;
	if (!frame_table_find(binary_eh_frame(((struct binary_code *)context)->binary), address, &entry))
		return symbol_at(context, address, symbol);
	*symbol = (struct code_symbol){entry.code.start, entry.code.end, "", true};
	return true;
}

static struct stub_target import_at(void *context, uint64_t address)
{
	return binary_stub_target(((struct binary_code *)context)->binary, address);
}

static bool table_rule(void *context, uint64_t address, struct rule *rule)
{
	struct binary_code *code = context;
	SCOPED(arena_deinit) struct arena arena = {0};
	*rule = binary_table_rule(code->cpu, code->binary, address, &arena);
	return rule->kind != RULE_NONE;
}

/* Some linkers put constants in the executable segment too. */
static void list_code(void *context, range_vec *ranges)
{
	const struct image *image = binary_image(((struct binary_code *)context)->binary);
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
			vec_push(ranges, (struct range){header.sh_addr, header.sh_addr + header.sh_size, 0});
	bool has_sections = ranges->len;
	vec_foreach (segment, &image->segments)
		if (!has_sections && segment->executable)
			vec_push(ranges,
				 (struct range){segment->address, segment->address + segment->file_size, 0});
	ranges_seal(ranges);
}

/* A relocation has its addend in a word of its own. Constant data is left out, for its jump tables. */
static void list_pointers(void *context, const range_vec *code, u64_vec *pointers)
{
	struct image *image = binary_image(((struct binary_code *)context)->binary);
	uint64_t left = MAX_SWEPT_BYTES;
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
		    !(header.sh_flags & SHF_ALLOC) ||
		    (header.sh_type != SHT_RELA && !(header.sh_flags & SHF_WRITE)) || header.sh_size > left)
			continue;
		left -= header.sh_size;
		struct cursor words =
			image_cursor(image, "data", image_bytes_at(image, header.sh_addr, header.sh_size));
		while (words.left) {
			uint64_t word = image->is_64 ? cursor_u64(&words) : cursor_u32(&words);
			if (ranges_at(code, word))
				vec_push(pointers, word);
		}
	}
}

struct program binary_program(const struct cpu *cpu, struct binary *binary, bool has_tables)
{
	struct binary_code *code = xcalloc(1, sizeof *code);
	code->cpu = cpu;
	code->binary = binary;
	return (struct program){cpu,
				code,
				.read = read_code,
				.symbol_at = has_tables ? symbol_or_entry_at : symbol_at,
				.import_at = import_at,
				.table_rule = has_tables ? table_rule : NULL,
				.list_code = list_code,
				.list_pointers = list_pointers,
				.release = release};
}
