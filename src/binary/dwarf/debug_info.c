#include "binary/dwarf/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <sys/param.h>

#include "binary/dwarf/units.h"
#include "binary/dwarf/walk.h"
#include "binary/names/warnings.h"

static struct error *open_common_file(struct debug_info *info, struct image *image)
{
	TRY(locate_common_file(info->locator, image, &info->common_image));
	return info->common_image ? dwarf_file_init(&info->common, info->common_image, false) : NULL;
}

struct error *debug_info_create(struct image *image, struct locator *locator, struct debug_info **result)
{
	struct debug_info *info = xcalloc(1, sizeof *info);
	info->locator = locator;
	warnings_add(locator->warnings, open_common_file(info, image));
	struct error *err = dwarf_file_init(&info->main, image, false);
	if (err)
		debug_info_destroy(TAKE(info));
	else if (info->common.dwarf)
		dwarf_setalt(info->main.dwarf, info->common.dwarf);
	*result = info;
	return err;
}

void debug_info_destroy(struct debug_info *info)
{
	if (!info)
		return;
	vec_foreach (unit, &info->units) {
		split_unit_destroy(unit->split);
		vec_deinit(&unit->bodies);
		vec_deinit(&unit->body_ranges);
		vec_deinit(&unit->scopes);
		vec_deinit(&unit->scope_ranges);
	}
	vec_deinit(&info->units);
	vec_deinit(&info->unit_ranges);
	map_deinit(&info->function_ids);
	map_deinit(&info->entry_ids);
	vec_deinit(&info->entries);
	dwarf_file_deinit(&info->main);
	dwarf_file_deinit(&info->common);
	image_destroy(info->common_image);
	free(info);
}

void warn_unreadable(struct debug_info *info, Dwarf_Off offset)
{
	warnings_add(info->locator->warnings,
		     error_new("%s: .debug_info+%#" PRIx64 ": libdw %s cannot read this: %s; some inlined "
			       "frames and lines are missing",
			       info->main.image->name, offset, dwfl_version(NULL), dwarf_errmsg(-1)));
}

void read_code_ranges(const struct debug_info *info, const struct split_unit *split, Dwarf_Die *die,
		      uint32_t id, range_vec *ranges)
{
	size_t kept = ranges->len;
	Dwarf_Addr base, start, end;
	if (split)
		split_unit_ranges(split, die, id, ranges);
	else
		for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
			vec_push(ranges, (struct range){start, end, id});
	for (size_t i = kept; i < ranges->len; i++)
		if (ranges->data[i].start < ranges->data[i].end &&
		    image_is_code(info->main.image, ranges->data[i].start))
			ranges->data[kept++] = ranges->data[i];
	ranges->len = kept;
}

static uint32_t unit_at(struct debug_info *info, struct map *ids, Dwarf_Off offset)
{
	uint32_t *id = map_slot(ids, offset);
	if (*id == NO_ID)
		*id = (uint32_t)vec_push(&info->units, (struct unit){.offset = offset});
	return *id;
}

/* .debug_aranges spares reading each unit's root, but clang leaves its units out of it. */
static void list_units(struct debug_info *info)
{
	Dwarf *dwarf = info->main.dwarf;
	SCOPED(map_deinit) struct map ids = {0};
	Dwarf_Aranges *listed;
	size_t count = 0, header_size;
	if (dwarf_getaranges(dwarf, &listed, &count) != 0)
		count = 0;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Addr start;
		Dwarf_Word size;
		Dwarf_Off root;
		if (dwarf_getarangeinfo(dwarf_onearange(listed, i), &start, &size, &root) == 0 &&
		    start < start + size && image_is_code(info->main.image, start))
			vec_push(&info->unit_ranges,
				 (struct range){start, start + size, unit_at(info, &ids, root)});
	}
	Dwarf_Off offset = 0, next;
	int status;
	for (; (status = dwarf_nextcu(dwarf, offset, &next, &header_size, NULL, NULL, NULL)) == 0;
	     offset = next) {
		Dwarf_Die root;
		if (map_get(&ids, offset + header_size) != NO_ID)
			continue;
		if (dwarf_offdie(dwarf, offset + header_size, &root) && dwarf_tag(&root) != DW_TAG_invalid)
			read_code_ranges(info, NULL, &root, unit_at(info, &ids, offset + header_size),
					 &info->unit_ranges);
		else
			warn_unreadable(info, offset);
	}
	if (status < 0)
		warn_unreadable(info, offset);
	ranges_seal(&info->unit_ranges);
	info->has_listed_units = true;
}

static bool open_unit(struct debug_info *info, struct unit *unit)
{
	if (unit->is_open)
		return true;
	uint8_t type;
	if (!dwarf_offdie(info->main.dwarf, unit->offset, &unit->root) ||
	    dwarf_cu_info(unit->root.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) != 0) {
		warn_unreadable(info, unit->offset);
		return false;
	}
	unit->lines = dwarf_file_lines(&info->main, &unit->root);
	if (!unit->lines && dwarf_hasattr(&unit->root, DW_AT_stmt_list))
		warnings_add(info->locator->warnings,
			     error_new("%s: .debug_line is damaged, so some lines are missing",
				       info->main.image->name));
	if (type == DW_UT_skeleton) {
		warnings_add(info->locator->warnings, split_unit_create(info->locator, info->main.sections,
									&unit->root, &unit->split));
		unit->lacks_split_file = !unit->split;
	}
	if (unit->split && unit->split->has_broken_references)
		warnings_add(info->locator->warnings, error_new("%s has no inlined frames, since GCC cannot "
								"combine -flto with -gsplit-dwarf; "
								"build without one of them",
								info->main.image->name));
	if (unit->split && !unit->split->has_broken_references)
		unit->root = unit->split->root;
	else
		split_unit_destroy(TAKE(unit->split));
	return unit->is_open = true;
}

static struct symbol_frame frame_at(const struct function_table *functions, uint32_t function,
				    struct source_place place)
{
	struct symbol_frame frame = functions->frames.data[function];
	frame.file = place.file;
	frame.line = place.line;
	return frame;
}

void debug_info_lookup(struct debug_info *info, uint64_t address, struct symtab *symtab,
		       struct function_table *functions, symbol_frame_vec *frames)
{
	if (!info->has_listed_units)
		list_units(info);
	uint32_t id = ranges_find(&info->unit_ranges, address);
	if (id == NO_ID || !open_unit(info, &info->units.data[id]))
		return;
	struct unit *unit = &info->units.data[id];
	uint32_t scope = unit_find_body(info, unit, address);
	uint32_t function =
		scope == NO_ID ? NO_ID : name_scope(info, unit, &unit->scopes.data[scope], symtab, functions);
	if (function == NO_ID) {
		struct elf_symbol *symbol = symtab_find(symtab, address);
		if (!symbol)
			return;
		/* Not as a static function: with line tables only, its inlined copies have just the name. */
		function = function_table_add_symbol(functions, str_from(symbol->name));
	}
	while (scope != NO_ID && (scope = unit_find_inlined(unit, scope, address)) != NO_ID) {
		struct scope *inlined = &unit->scopes.data[scope];
		uint32_t callee = name_scope(info, unit, inlined, symtab, functions);
		if (callee == NO_ID || (callee == function && inlined->is_own_part))
			continue;
		vec_push(frames, frame_at(functions, function, inlined->call));
		function = callee;
	}
	vec_push(frames, frame_at(functions, function, line_table_find(unit->lines, address)));
}

void debug_info_list_inlined(struct debug_info *info, const struct symtab *symtab,
			     struct function_table *functions, struct strset *names)
{
	if (!info->has_listed_units)
		list_units(info);
	vec_foreach (unit, &info->units) {
		if (!open_unit(info, unit))
			continue;
		for (struct walk walk = walk_below(&unit->root); walk_next(&walk, true);) {
			if (dwarf_tag(&walk.die) != DW_TAG_inlined_subroutine)
				continue;
			struct scope scope = {.die = walk.die, .function = NO_ID};
			uint32_t function = name_scope(info, unit, &scope, symtab, functions);
			if (function != NO_ID && !scope.is_own_part)
				strset_add(names, str_from(functions->frames.data[function].name));
		}
	}
}

static bool has_inlined_call(struct unit *unit)
{
	for (struct walk walk = walk_below(&unit->root); walk_next(&walk, true);)
		if (dwarf_tag(&walk.die) == DW_TAG_inlined_subroutine)
			return true;
	return false;
}

struct debug_survey debug_info_survey(struct debug_info *info)
{
	if (!info->has_listed_units)
		list_units(info);
	struct debug_survey survey = {.units = info->units.len};
	vec_foreach (unit, &info->units) {
		Dwarf_Half version;
		if (!open_unit(info, unit))
			continue;
		if (dwarf_cu_info(unit->root.cu, &version, NULL, NULL, NULL, NULL, NULL, NULL) == 0)
			survey.version = MAX(survey.version, version);
		survey.missing_split_units += unit->lacks_split_file;
		survey.has_inlined_calls = survey.has_inlined_calls || has_inlined_call(unit);
	}
	return survey;
}
