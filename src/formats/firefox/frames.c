#include "formats/firefox/frames.h"

#include "formats/import.h"
#include "resolve/resolver.h"

#define LIBRARY_BASE (UINT64_C(1) << 32)
#define LIBRARY_SPAN (UINT64_C(1) << 32)

/* What a row says, in either form. */
struct description {
	struct str name, module, file;
	const struct gecko_library *library;
	int64_t address; /* from the library's base; negative if unknown */
	int64_t line, first_line;
	bool is_script, inlined;
};

void frame_maker_deinit(struct frame_maker *maker)
{
	resolver_destroy(maker->resolver);
	strset_deinit(&maker->libraries);
}

void frame_maker_finish(struct frame_maker *maker)
{
	if (maker->resolver)
		resolver_finish(maker->resolver);
}

static bool has_string(const struct gecko_tables *tables, int64_t index)
{
	return index >= 0 && (uint64_t)index < tables->strings.len;
}

static struct str string_at(const struct gecko_tables *tables, int64_t index)
{
	return has_string(tables, index) ? tables->strings.data[index] : STR("");
}

static bool is_address(struct str name, uint64_t *address)
{
	return str_starts_with(name, STR("0x")) && str_to_hex(name, address);
}

static bool describe_processed(const struct gecko_tables *tables, int64_t row, struct description *frame)
{
	const cell_vec *columns = tables->columns;
	int64_t function = cell_at(&columns[FRAME_FUNCTION], row),
		name = cell_at(&columns[FUNCTION_NAME], function);
	int64_t resource = cell_at(&columns[FUNCTION_RESOURCE], function);
	int64_t library = columns[FRAME_LIBRARY].len ? cell_at(&columns[FRAME_LIBRARY], row)
						     : cell_at(&columns[RESOURCE_LIBRARY], resource);
	int64_t file = columns[FUNCTION_SOURCE].len
			       ? cell_at(&columns[SOURCE_FILE], cell_at(&columns[FUNCTION_SOURCE], function))
			       : cell_at(&columns[FUNCTION_FILE], function);
	frame->name = string_at(tables, name);
	frame->module = string_at(tables, cell_at(&columns[RESOURCE_NAME], resource));
	frame->file = string_at(tables, file);
	frame->library = library >= 0 && (uint64_t)library < tables->libraries.len
				 ? &tables->libraries.data[library]
				 : NULL;
	frame->address = cell_at(&columns[FRAME_ADDRESS], row);
	frame->first_line = cell_at(&columns[FUNCTION_LINE], function);
	frame->is_script = cell_at(&columns[FUNCTION_IS_SCRIPT], function) > 0;
	frame->inlined = cell_at(&columns[FRAME_INLINE_DEPTH], row) > 0;
	return has_string(tables, name);
}

/* Removes a final ":12". */
static bool strip_number(struct str *text, int64_t *number)
{
	const char *colon = str_find_last_char(*text, ':');
	if (!colon || !str_to_i64(str_between(colon + 1, str_end(*text)), number))
		return false;
	*text = str_between(text->ptr, colon);
	return true;
}

/* "name (URL:LINE:COLUMN)[SOURCE]", where the column, the source, or all but the place may be missing. */
static void parse_script_location(struct str text, struct description *frame)
{
	const char *bracket = str_ends_with(text, STR("]")) ? str_find_last_char(text, '[') : NULL;
	struct str place = bracket ? str_between(text.ptr, bracket) : text, name = STR("(anonymous)");
	const char *open = str_find(place, STR(" ("));
	if (open && str_strip_suffix(&place, STR(")"))) {
		name = str_between(place.ptr, open);
		place = str_between(open + 2, str_end(place));
	} else if (str_find_char(place, ' ') || !str_find_char(place, '/')) {
		return;
	}
	if (!strip_number(&place, &frame->first_line))
		return;
	strip_number(&place, &frame->first_line);
	frame->name = name;
	frame->file = place;
	frame->is_script = true;
}

/* Gecko's addresses are as they ran, and all but a stack's innermost are return addresses. */
static bool describe_gecko(const struct gecko_tables *tables, int64_t row, bool is_leaf,
			   struct description *frame)
{
	int64_t location = cell_at(&tables->columns[FRAME_LOCATION], row);
	struct str text = frame->name = string_at(tables, location);
	const char *in = str_find(text, STR(" (in "));
	uint64_t address;
	if (is_address(text, &address)) {
		vec_foreach (library, &tables->libraries) {
			if (address >= library->start && address < library->end) {
				frame->library = library;
				frame->address =
					(int64_t)(address - library->start + library->offset - !is_leaf);
			}
		}
	} else if (in) {
		struct str rest = str_between(in + strlen(" (in "), str_end(text));
		frame->name = str_between(text.ptr, in);
		frame->module = str_split(&rest, ')');
	} else {
		parse_script_location(text, frame);
	}
	return has_string(tables, location);
}

static struct str path_of(const struct gecko_library *library)
{
	return library->path.len ? library->path : library->name;
}

static int32_t process_with(struct frame_maker *maker, const struct gecko_library *library)
{
	if (!maker->resolver)
		maker->resolver = import_resolver(maker->builder, maker->source->options, 0);
	AUTO(free) char *key = xasprintf("%.*s %.*s", STR_ARG(library->code_id), STR_ARG(path_of(library)));
	size_t known = maker->libraries.items.len;
	uint32_t number = strset_add(&maker->libraries, str_from(key));
	if (number < known)
		return (int32_t)number;
	SCOPED(strbuf_deinit) struct strbuf build_id = {0};
	strbuf_add_from_hex(&build_id, library->code_id);
	if (!build_id.len)
		import_warn_if_rebuilt(maker->source, path_of(library), maker->builder);
	resolver_map(maker->resolver, &(struct mapping_event){.pid = (int32_t)number,
							      .placement = PLACED_AT_BASE,
							      .start = LIBRARY_BASE,
							      .size = LIBRARY_SPAN,
							      .path = path_of(library),
							      .build_id = strbuf_str(&build_id)});
	return (int32_t)number;
}

static enum frame_kind kind_of(const struct gecko_process *process, int64_t category, bool is_script)
{
	struct str name = category >= 0 && (uint64_t)category < process->categories.len
				  ? process->categories.data[category]
				  : STR("");
	if (is_script)
		return FRAME_SCRIPT;
	return str_equal(name, STR("Kernel")) ? FRAME_KERNEL
	       : str_equal(name, STR("JIT"))  ? FRAME_JIT
					      : FRAME_USER;
}

/* A script's file stands in for its module, so that functions of one name in different files stay apart. */
static uint32_t named_frame(struct builder *builder, const struct description *described,
			    enum frame_kind kind)
{
	struct str module = described->is_script && described->file.len ? described->file
			    : described->library			? path_of(described->library)
									: described->module;
	struct function function = {.module = module.len ? builder_module(builder, module, STR("")) : 0,
				    .file = builder_string(builder, described->file),
				    .line = line_or_zero(described->first_line)};
	import_symbol(builder, &function, described->name.len ? described->name : STR("[unknown]"));
	return import_frame(builder, function,
			    (struct frame){.file = function.file,
					   .line = line_or_zero(described->line),
					   .kind = kind,
					   .inlined = described->inlined});
}

bool frame_maker_make(struct frame_maker *maker, const struct gecko_process *process,
		      const struct gecko_tables *tables, int64_t row, bool is_leaf, id_vec *frames)
{
	struct description frame = {.address = -1, .line = cell_at(&tables->columns[FRAME_LINE], row)};
	if (tables->columns[FRAME_LOCATION].len ? !describe_gecko(tables, row, is_leaf, &frame)
						: !describe_processed(tables, row, &frame))
		return false;
	uint64_t unused;
	if (frame.library && (uint64_t)frame.address < LIBRARY_SPAN && is_address(frame.name, &unused)) {
		int32_t pid = process_with(maker, frame.library);
		resolver_lookup(maker->resolver, pid, LIBRARY_BASE + (uint64_t)frame.address, frames);
		return true;
	}
	enum frame_kind kind =
		kind_of(process, cell_at(&tables->columns[FRAME_CATEGORY], row), frame.is_script);
	frames->len = 0;
	vec_push(frames, named_frame(maker->builder, &frame, kind));
	return true;
}
