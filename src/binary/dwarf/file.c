#include "binary/dwarf/file.h"

#include <dwarf.h>

#include "binary/elf/relocate.h"
#include "binary/elf/repack.h"

/* libdw reads every section that it knows, so it is shown only these. Without the link to dwz's file, it
 * cannot go and open that with Cairn's rights. */
static bool is_needed(struct str name, bool is_split)
{
	static const char *const needed[] = {"info", "types",	 "abbrev",  "str",    "str_offsets", "line",
					     "addr", "line_str", "aranges", "ranges", "rnglists"};
	if (!str_strip_prefix(&name, STR(".debug_")) && !str_strip_prefix(&name, STR(".zdebug_")))
		return false;
	if (str_strip_suffix(&name, STR(".dwo")) != is_split)
		return false;
	for (size_t i = 0; i < ARRAY_LEN(needed); i++)
		if (str_equal(name, str_from(needed[i])))
			return true;
	return false;
}

static bool is_unneeded(struct str name, bool is_split)
{
	bool is_known = str_find(name, STR("debug_")) || str_equal(name, STR(".gnu_debugaltlink"));
	return is_known && !is_needed(name, is_split) && !str_ends_with(name, STR("debug_frame"));
}

static void hide_unneeded(struct image *image, bool is_split)
{
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_flags & SHF_ALLOC ||
		    !is_unneeded(str_from(image_section_name(image, &header)), is_split))
			continue;
		header.sh_type = SHT_NOBITS;
		gelf_update_shdr(section, &header);
	}
}

struct error *dwarf_make_plain(struct image *image, bool is_split)
{
	if (image->plain)
		return NULL;
	bool needs_relocating = image->type == ET_REL && !is_split, is_compressed = false;
	AUTO_VEC section_vec sections = {0};
	AUTO_VEC VEC(Elf_Scn *) originals = {0};
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
		    !is_needed(str_from(image_section_name(image, &header)), is_split))
			continue;
		struct stored_section stored = {0};
		TRY(image_stored_section(image, section, &stored));
		is_compressed |= stored.compression != 0;
		vec_push(&sections, stored);
		vec_push(&originals, section);
	}
	if (is_compressed || needs_relocating)
		TRY(image_repack(image, &sections, &image->plain));
	for (size_t i = 0; needs_relocating && i < originals.len; i++)
		relocate_section(image, originals.data[i], repacked_bytes(image->plain, i),
				 sections.data[i].size);
	return NULL;
}

/* libdw hands out strings without checking that they end. */
static struct error *check_strings(struct image *image)
{
	static const char *const names[] = {".debug_str", ".debug_line_str", ".debug_str.dwo"};
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		struct str bytes = image_section_bytes(image, names[i]);
		if (bytes.len && !str_ends_with(bytes, STR("\0")))
			return error_new("%s: %s: the last string has no end", image->name, names[i]);
	}
	return NULL;
}

struct error *dwarf_file_init(struct dwarf_file *file, struct image *image, bool is_split)
{
	*file = (struct dwarf_file){.image = image};
	TRY(dwarf_make_plain(image, is_split));
	image = file->sections = image->plain ? image->plain : image;
	hide_unneeded(image, is_split);
	TRY(check_strings(image));
	file->line_sections = (struct line_sections){file->image, image_section_bytes(image, ".debug_line"),
						     image_section_bytes(image, ".debug_str"),
						     image_section_bytes(image, ".debug_line_str")};
	file->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
	if (!file->dwarf)
		return error_new("%s: libdw cannot read its debug information: %s", image->name,
				 dwarf_errmsg(-1));
	return NULL;
}

void dwarf_file_deinit(struct dwarf_file *file)
{
	vec_foreach (table, &file->tables)
		line_table_destroy(*table);
	vec_deinit(&file->tables);
	map_deinit(&file->table_ids);
	dwarf_end(file->dwarf);
}

struct line_table *dwarf_file_lines(struct dwarf_file *file, Dwarf_Die *root)
{
	if (!dwarf_hasattr(root, DW_AT_stmt_list))
		return NULL;
	uint64_t offset = die_number(root, DW_AT_stmt_list);
	uint32_t *id = map_slot(&file->table_ids, offset);
	if (*id == NO_ID)
		*id = (uint32_t)vec_push(&file->tables, line_table_create(&file->line_sections, offset,
									  die_text(root, DW_AT_comp_dir)));
	return file->tables.data[*id];
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word value;
	return dwarf_formudata(dwarf_attr(die, attribute, &found), &value) == 0 ? value : 0;
}

const char *die_text(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	return dwarf_formstring(dwarf_attr(die, attribute, &found));
}
