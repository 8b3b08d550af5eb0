#include "runtimes/cpython/codes.h"

#include "runtimes/common/characters.h"
#include "runtimes/cpython/live_walk.h"

#define LARGEST_SOURCE (16 << 20)
#define FARTHEST_CODE 8192 /* from an instruction */
#define OBJECT_ALIGNMENT 16
#define MOST_DISTANCES (1 << 16)

/* A string's state, from its kind on. */
enum { KIND_MASK = 7, IS_COMPACT = 8, IS_ASCII = 16 };

void python_codes_init(struct python_codes *codes, struct runtime_process *process)
{
	const struct python_file *file = (const struct python_file *)process->file;
	*codes = (struct python_codes){.process = process, .file = file, .layout = file->layout};
	codes->layout.runtime += process->bias;
	codes->layout.code_type += file->layout.code_type ? process->bias : 0;
}

void python_codes_deinit(struct python_codes *codes)
{
	vec_foreach (code, &codes->all)
		vec_deinit(&code->lines.starts);
	vec_foreach (scopes, &codes->sources)
		python_scopes_deinit(scopes);
	vec_deinit(&codes->all);
	vec_deinit(&codes->sources);
	map_deinit(&codes->by_stamp);
	map_deinit(&codes->distance_to_code);
	map_deinit(&codes->sources_by_file);
	file_view_deinit(&codes->view);
}

static bool add_string(struct python_codes *codes, uint64_t string, struct strbuf *text)
{
	const struct python_layout *layout = &codes->layout;
	struct target_memory *memory = &codes->process->memory;
	uint64_t length = memory_u64(memory, string + layout->object_length);
	uint32_t state = memory_u32(memory, string + layout->string_state) >> layout->string_kind_shift;
	unsigned width = state & KIND_MASK;
	if (!(state & IS_COMPACT) || (width != 1 && width != 2 && width != 4) || length > INT32_MAX)
		return false;
	uint64_t data = string + (state & IS_ASCII ? layout->ascii_data : layout->unicode_data);
	return add_characters(text, memory, data,
			      length < PYTHON_NAME_CHARACTERS ? length : PYTHON_NAME_CHARACTERS, width);
}

static void read_source(struct python_codes *codes, const char *path, struct python_scopes *scopes)
{
	if (!codes->has_view)
		codes->has_view = file_view_of_process(&codes->view, codes->process->pid);
	AUTO(close) int fd = -1;
	if (codes->has_view)
		error_destroy(file_view_open(&codes->view, path, &fd));
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0 || status.st_size > LARGEST_SOURCE)
		return;
	AUTO(free) char *source = xmalloc((size_t)status.st_size + 1);
	ssize_t size = read(fd, source, (size_t)status.st_size);
	python_scopes_parse(scopes, (struct str){source, size > 0 ? (size_t)size : 0});
}

static void qualify(struct python_codes *codes, const struct script_function *function, struct strbuf *name)
{
	const char *path = codes->process->frames->strings.items.data[function->file].ptr;
	if (path[0] != '/' || str_equal(strbuf_str(name), STR("<module>")))
		return;
	uint32_t source = map_number(&codes->sources_by_file, function->file);
	if (source == codes->sources.len) {
		vec_resize(&codes->sources, source + 1, 0);
		read_source(codes, path, &vec_last(&codes->sources));
	}
	struct strbuf whole = {0};
	python_scopes_add_prefix(&codes->sources.data[source], function->line, strbuf_str(name), &whole);
	strbuf_add(&whole, strbuf_str(name));
	strbuf_deinit(name);
	*name = whole;
}

/* The walk holds the object. */
static bool read_code(struct python_codes *codes, const struct python_walk *walk, struct python_code *code)
{
	const struct python_layout *layout = &codes->layout;
	struct target_memory *memory = &codes->process->memory;
	struct script_frames *frames = codes->process->frames;
	SCOPED(strbuf_deinit) struct strbuf name = {0}, file = {0}, table = {0};
	if (!add_string(codes, CODE_FIELD(walk, layout->code_qualified_name), &name) || !name.len)
		return false;
	add_string(codes, CODE_FIELD(walk, layout->code_file), &file);
	struct script_function function = {.file = script_string(frames, strbuf_str(&file)),
					   .line = (uint32_t)CODE_FIELD(walk, layout->code_first_line),
					   .kind = FRAME_SCRIPT};
	uint64_t lines = CODE_FIELD(walk, layout->code_lines),
		 size = memory_u64(memory, lines + layout->object_length);
	if (size <= PYTHON_LINE_TABLE_BYTES)
		memory_read_bytes(memory, lines + layout->bytes_data, size, &table);
	python_lines_decode(&code->lines, strbuf_str(&table), codes->file->minor, function.line);

	/* From 3.13 this runs under each __init__ that is called without leaving the interpreter. */
	if (str_equal(strbuf_str(&name), STR("__init__")) && str_equal(strbuf_str(&file), STR("__init__")))
		return true;
	if (layout->code_qualified_name == layout->code_name)
		qualify(codes, &function, &name);
	function.name = script_string(frames, strbuf_str(&name));
	function.module = function.file;
	function.is_local =
		str_ends_with(strbuf_str(&name), STR(">")) && !str_equal(strbuf_str(&name), STR("<module>"));
	code->function = script_function(frames, function);
	return true;
}

uint32_t python_codes_find(struct python_codes *codes, const struct python_item *frame)
{
	uint32_t id = map_get(&codes->by_stamp, frame->stamp);
	if (id != NO_ID)
		return id;
	struct python_walk walk = {0};
	struct python_code code = {0};
	if (!python_load_code(&walk, &codes->layout, frame->code, &codes->process->memory) ||
	    walk.stamp != frame->stamp || !read_code(codes, &walk, &code))
		return NO_ID;
	return *map_slot(&codes->by_stamp, frame->stamp) = (uint32_t)vec_push(&codes->all, code);
}

static uint32_t find_distance_to_code(struct python_codes *codes, uint64_t address)
{
	const struct python_layout *layout = &codes->layout;
	uint64_t type = 0;
	for (uint32_t back = address % OBJECT_ALIGNMENT; back < FARTHEST_CODE; back += OBJECT_ALIGNMENT) {
		if (!memory_read(&codes->process->memory, address - back + layout->object_type, &type,
				 sizeof type))
			break;
		if (type == layout->code_type)
			return back;
	}
	return 0;
}

bool python_codes_frame_at(struct python_codes *codes, uint64_t address, struct python_item *frame)
{
	const struct python_layout *layout = &codes->layout;
	struct target_memory *memory = &codes->process->memory;
	if (layout->index_unit || !layout->code_type || address % 2)
		return false;
	if (codes->distance_to_code.entries.len > MOST_DISTANCES)
		map_deinit(&codes->distance_to_code);
	uint32_t *distance = map_slot(&codes->distance_to_code, address);
	if (*distance == NO_ID)
		*distance = find_distance_to_code(codes, address);
	uint64_t code = address - *distance, bytecode = code + layout->code_bytecode;
	struct python_walk walk = {0};
	if (address <= bytecode ||
	    (address - bytecode) / 2 > memory_u64(memory, code + layout->object_length) ||
	    !python_load_code(&walk, layout, code, memory))
		return false;
	*frame = (struct python_item){.code = code,
				      .bytecode = bytecode,
				      .stamp = walk.stamp,
				      .offset = (int32_t)(address - bytecode) - 2};
	return true;
}
