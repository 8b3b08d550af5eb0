#include "runtimes/cpython/versions.h"

#include <stdio.h>
#include <sys/param.h>

#define OLDEST_MINOR 9
#define FIRST_WITH_OFFSETS 13
#define OFFSETS_COOKIE "xdebugpy"
#define OFFSETS_WORDS 96
#define LARGEST_STRUCT (1 << 20)

/* From each version's headers. They are the same for x86-64 and arm64, and for debug builds. */
#define OLD_OBJECTS \
	.object_type = 8, .object_length = 16, .bytes_data = 32, .string_state = 32, .string_kind_shift = 2
#define FRAME_OBJECTS                                                                                   \
	.style = PYTHON_FRAME_OBJECTS, .interpreters = 32, .interpreter_threads = 8, .thread_next = 8,  \
	.thread_id = 176, .thread_frame = 24, .frame_previous = 24, .frame_code = 32, .code_file = 104, \
	.code_name = 112, .code_qualified_name = 112, .code_lines = 120, .code_first_line = 40,         \
	.code_identity = 56, .code_bytecode = 48, .ascii_data = 48, .unicode_data = 72
#define C_FRAMES                                                                                 \
	.style = PYTHON_C_FRAMES, .interpreters = 40, .thread_next = 8, .thread_frame = 56,      \
	.frame_instruction = 56, .code_file = 112, .code_name = 120, .code_qualified_name = 128, \
	.code_lines = 136

// clang-format off
static const struct python_layout old_layouts[FIRST_WITH_OFFSETS - OLDEST_MINOR] = {
	{OLD_OBJECTS, FRAME_OBJECTS, .frame_instruction = 104, .index_unit = 1},
	{OLD_OBJECTS, FRAME_OBJECTS, .frame_instruction = 96, .index_unit = 2},
	{OLD_OBJECTS, C_FRAMES, .interpreter_threads = 16, .thread_id = 152,
	 .c_frame_current = 8, .c_frame_previous = 16,
	 .frame_previous = 48, .frame_code = 32, .frame_entry = 68, .least_entry = 1, .entry_has_code = true,
	 .code_first_line = 72, .code_identity = 24, .code_bytecode = 184, .ascii_data = 48, .unicode_data = 72},
	{OLD_OBJECTS, C_FRAMES, .interpreter_threads = 72, .thread_id = 136,
	 .c_frame_current = 0, .c_frame_previous = 8,
	 .frame_previous = 8, .frame_code = 0, .frame_entry = 70, .least_entry = 3,
	 .code_first_line = 68, .code_identity = 92, .code_bytecode = 192, .ascii_data = 40, .unicode_data = 56},
};
// clang-format on

/* _Py_DebugOffsets is a series of words, in a section for each struct. Its shape is fixed within a minor
 * version; these say at which word a section, or a field that has moved within its section, is. */
static const struct offsets_shape {
	uint8_t thread, thread_id, frame, code, object, bytes, string;
	bool has_bytecode_copies;
} shapes[] = {
	{19, 24, 28, 34, 44, 64, 67, false}, /* 3.13 */
	{22, 27, 31, 39, 50, 74, 77, true},
	{22, 30, 39, 47, 58, 86, 89, true},
};

/* RETURN_VALUE, RETURN_GENERATOR and RETURN_CONST, from 3.11. Before that, a frame that is left is unlinked.
 */
static const uint8_t return_opcodes[][3] = {{83, 75}, {83, 75, 121}, {36, 35, 103}, {35, 34}, {33, 32}};

static void complete_layout(struct python_file *python, unsigned minor)
{
	struct python_layout *layout = &python->layout;
	python->minor = minor;
	layout->frame_bytes = 8 + MAX(MAX(layout->frame_previous, layout->frame_instruction),
				      MAX(layout->frame_entry, layout->frame_bytecode_copy));
	layout->code_bytes = 8 + MAX(layout->code_lines, layout->code_bytecode_copies);
	if (minor >= 11)
		memcpy(python->return_opcodes, return_opcodes[minor - 11], sizeof python->return_opcodes);
}

bool python_set_version(struct python_file *python, unsigned minor)
{
	if (minor < OLDEST_MINOR || minor >= FIRST_WITH_OFFSETS)
		return false;
	python->layout = old_layouts[minor - OLDEST_MINOR];
	complete_layout(python, minor);
	return true;
}

static struct python_layout layout_from_offsets(const uint32_t *words, const struct offsets_shape *shape)
{
	const uint32_t *thread = words + shape->thread, *frame = words + shape->frame,
		       *code = words + shape->code, *string = words + shape->string;
	bool has_copies = words[2] && shape->has_bytecode_copies;
	return (struct python_layout){
		.style = PYTHON_ENTRY_FRAMES,
		.interpreters = words[5],
		.interpreter_next = words[8],
		.interpreter_threads = words[9],
		.thread_next = thread[2],
		.thread_frame = thread[4],
		.thread_id = words[shape->thread_id],
		.frame_previous = frame[1],
		.frame_code = frame[2],
		.frame_instruction = frame[3],
		.frame_entry = frame[5],
		.least_entry = 3, /* the owners from here on are the interpreter's own */
		.frame_bytecode_copy = has_copies ? frame[7] : 0,
		.code_file = code[1],
		.code_name = code[2],
		.code_qualified_name = code[3],
		.code_lines = code[4],
		.code_first_line = code[5],
		.code_identity = code[5] + 24, /* co_version */
		.code_bytecode = code[9],
		.code_bytecode_copies = has_copies ? code[10] : 0,
		.object_type = words[shape->object + 1],
		.object_length = words[shape->bytes + 1],
		.bytes_data = words[shape->bytes + 2],
		.string_state = string[1],
		/* Such builds also give the bits before the kind a byte of their own. */
		.string_kind_shift = has_copies ? 8 : 2,
		.ascii_data = string[3],
		.unicode_data = string[3] + 16};
}

/* A prerelease may have another shape, and then other numbers stand in these places. */
static bool is_plausible(const struct python_layout *layout)
{
	return layout->frame_bytes < PYTHON_FRAME_BYTES && layout->code_bytes < PYTHON_CODE_BYTES &&
	       layout->object_length == layout->object_type + 8 &&
	       layout->bytes_data == layout->object_length + 16 &&
	       layout->string_state == layout->bytes_data && layout->code_name == layout->code_file + 8 &&
	       layout->code_identity < layout->code_file && layout->code_bytecode > layout->code_lines &&
	       layout->frame_entry > layout->frame_instruction;
}

static const char *read_offsets(struct python_file *python, struct cursor offsets, unsigned minor)
{
	if (minor - FIRST_WITH_OFFSETS >= ARRAY_LEN(shapes))
		return "this version is newer than Cairn knows";
	uint32_t words[OFFSETS_WORDS];
	for (size_t i = 0; i < ARRAY_LEN(words); i++) {
		uint64_t word = cursor_u64(&offsets);
		words[i] = (uint32_t)MIN(word, LARGEST_STRUCT);
	}
	python->layout = layout_from_offsets(words, &shapes[minor - FIRST_WITH_OFFSETS]);
	complete_layout(python, minor);
	return is_plausible(&python->layout) ? NULL : "its table of offsets does not check out";
}

/* In a program that links the interpreter in, only these are its. */
static bool has_interpreter_name(struct str name)
{
	static const char *const prefixes[] = {"Py",	    "_Py",	 "cfunction_", "method_",
					       "builtin_",  "slot_",	 "wrap",       "gen_",
					       "type_call", "run_",	 "pyrun_",     "call_",
					       "do_call_",  "function_", "vectorcall", "_TAIL_CALL"};
	for (size_t i = 0; i < ARRAY_LEN(prefixes); i++)
		if (str_starts_with(name, str_from(prefixes[i])))
			return true;
	return str_find(name, STR("+0x"));
}

enum { RUNTIME, CODE_TYPE, VERSION, INTERPRETER, COLD_PART, NEW_IN_3_9, NEW_IN_3_10, SYMBOL_COUNT };

static const char *const symbol_names[SYMBOL_COUNT] = {"_PyRuntime",
						       "PyCode_Type",
						       "Py_Version",
						       "_PyEval_EvalFrameDefault",
						       "_PyEval_EvalFrameDefault.cold",
						       "PyFrame_GetBack",
						       "PyIter_Send"};

/* `version` is as PY_VERSION_HEX; before 3.11 only the minor version can be told. */
static void describe(struct python_file *python, uint32_t version, bool is_free_threaded)
{
	char *text = python->file.description;
	size_t size = sizeof python->file.description;
	if (version & 0xffff)
		snprintf(text, size, "CPython 3.%u.%u%s", version >> 16 & 0xff, version >> 8 & 0xff,
			 is_free_threaded ? " (free-threaded)" : "");
	else if (version)
		snprintf(text, size, "CPython 3.%u", version >> 16);
	else
		snprintf(text, size, "CPython before 3.%u", OLDEST_MINOR);
}

static void find_layout(struct python_file *python, struct image *image, const struct file_symbol *symbols)
{
	struct str start = image_bytes_at(image, symbols[RUNTIME].address, OFFSETS_WORDS * sizeof(uint64_t));
	struct cursor offsets = image_cursor(image, "_PyRuntime", start), head = offsets;
	if (str_equal(cursor_bytes(&head, 8), STR(OFFSETS_COOKIE))) {
		uint32_t version = (uint32_t)cursor_u64(&head);
		describe(python, version, cursor_u64(&head));
		python->file.problem = read_offsets(python, offsets, version >> 16 & 0xff);
		return;
	}
	uint32_t version = file_u32(image, symbols[VERSION].address);
	if (!version && symbols[NEW_IN_3_9].address)
		version = (symbols[NEW_IN_3_10].address ? 10 : 9) << 16;
	describe(python, version, false);
	if (!python_set_version(python, version >> 16 & 0xff))
		python->file.problem = "Cairn does not know this version";
}

struct runtime_file *python_recognize(struct image *image)
{
	GElf_Shdr section;
	bool has_section = image_section(image, ".PyRuntime", &section);
	if (!has_section && !file_mentions(image, symbol_names[INTERPRETER]))
		return NULL;
	struct file_symbol symbols[SYMBOL_COUNT];
	file_find_symbols(image, symbol_names, SYMBOL_COUNT, symbols);
	if (!has_section && !symbols[INTERPRETER].address)
		return NULL;
	if (!symbols[RUNTIME].address && has_section)
		symbols[RUNTIME].address = section.sh_addr;

	struct python_file *python = xcalloc(1, sizeof *python);
	python->file.size = sizeof *python;
	bool is_alone = str_find(str_basename(str_from(image->name)), STR("python"));
	python->file.is_plumbing = is_alone ? all_is_plumbing : has_interpreter_name;
	find_layout(python, image, symbols);
	python->layout.runtime = symbols[RUNTIME].address;
	python->layout.code_type = symbols[CODE_TYPE].address;
	python->interpreter[0] = symbols[INTERPRETER];
	python->interpreter[1] = symbols[COLD_PART];
	return &python->file;
}
