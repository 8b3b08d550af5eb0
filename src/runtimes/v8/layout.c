#include "runtimes/v8/layout.h"

#include <stdio.h>

#include "runtimes/common/file_symbols.h"

#define OLDEST_MAJOR 10 /* Node.js 18 */
#define NEWEST_MAJOR 14 /* Node.js 26 */
#define LEAST_BUILTINS_BYTES (512 << 10)
#define ABSENT (-1)

/* In .eh_frame_hdr: the version, and the encodings that every linker writes. */
#define EH_FRAME_HEADER "\x01\x1b\x03\x3b"
#define FDE_RANGE_AT 12

#define AT(member) offsetof(struct v8_layout, member)

/* A name is followed by the type of its field, which changes often. The defaults are for what some versions
 * do not export; each has been as given in all of those. */
static const struct wanted {
	const char *prefix;
	size_t at;
	int32_t otherwise;
} wanted[] = {
	{"class_Map__instance_type__", AT(map_type), ABSENT},
	{"FirstNonstringType", AT(first_non_string), ABSENT},
	{"class_String__length__", AT(string_length), ABSENT},
	{"class_SeqOneByteString__chars__", AT(string_characters), ABSENT},
	{"class_ConsString__first__", AT(string_first), ABSENT},
	{"class_ConsString__second__", AT(string_second), ABSENT},
	{"class_SlicedString__offset__", AT(slice_offset), ABSENT},
	{"type_JSFunction__", AT(first_function_type), ABSENT},
	{"class_JSFunction__shared__", AT(function_shared), ABSENT},
	{"type_SharedFunctionInfo__", AT(shared_type), ABSENT},
	{"class_SharedFunctionInfo__name_or_scope_info__", AT(shared_name), ABSENT},
	{"class_SharedFunctionInfo__script", AT(shared_script), ABSENT},
	{"type_ScopeInfo__", AT(scope_info_type), ABSENT},
	{"scopeinfo_idx_first_vars", AT(scope_variables), ABSENT},
	{"type_Script__", AT(script_type), ABSENT},
	{"class_Script__source__", AT(script_source), ABSENT},
	{"class_Script__name__", AT(script_name), ABSENT},
	{"type_BytecodeArray__", AT(bytecode_type), ABSENT},
	{"class_BytecodeArray__data__", AT(bytecode_data), ABSENT},
	{"type_FeedbackVector__", AT(feedback_type), ABSENT},
	{"type_Code__", AT(code_type), ABSENT},
	{"CodeKindFieldMask", AT(code_kind_mask), ABSENT},
	{"CodeKindBaseline", AT(baseline_kind), ABSENT},
	{"class_Code__flags__", AT(code_flags), 48},
	{"class_Code__instruction_size__", AT(code_size), 56},
	{"class_Code__instruction_start__", AT(code_start), 40},
	{"class_Code__source_position_table__", AT(code_positions), 24},
	{"DeoptimizationDataLiteralArrayIndex", AT(deopt_literals), 2},
	{"DeoptimizationDataSharedFunctionInfo", AT(deopt_shared), 6},
	{"DeoptimizationDataWrappedSharedFunctionInfoIndex", AT(deopt_shared), 6},
	{"DeoptimizationDataInliningPositionsIndex", AT(deopt_inlining), 7},
	{"off_fp_function", AT(function_slot), ABSENT},
	{"off_fp_bytecode_array", AT(bytecode_slot), ABSENT},
	{"off_fp_bytecode_offset", AT(offset_slot), ABSENT},
	{"type_InstructionStream__", AT(stream_type), ABSENT},
	{"class_InstructionStream__instruction_start__", AT(stream_start), ABSENT},
	{"class_Code__wrapper__", AT(code_wrapper), ABSENT},
	{"class_BytecodeArray__wrapper__", AT(bytecode_wrapper), ABSENT},
	{"type_SharedFunctionInfoWrapper__", AT(shared_wrapper_type), ABSENT},
	{"type_DebugInfo__", AT(debug_info_type), ABSENT},
	{"type_InterpreterData__", AT(interpreter_data_type), ABSENT},
};

/* From register-CPU.h and frame-constants-CPU.h. Registers have their DWARF numbers. */
static const struct cpu_layout {
	uint16_t machine;
	uint8_t bytecode_register, offset_register, root_register;
	uint32_t entry_frame_bytes;
} cpus[] = {
	{EM_X86_64, 12, 9, 13, 0},
	{EM_AARCH64, 20, 19, 26, 18 * 8},
};

struct reading {
	struct image *image;
	struct v8_file *v8;
	uint32_t tagged_size;
};

static int32_t *field_at(struct v8_layout *layout, size_t at)
{
	return (int32_t *)((char *)layout + at);
}

static void read_sizes(struct reading *reading, struct file_symbol symbol)
{
	size_t count = symbol.size / V8_OPERAND_SCALES;
	struct str sizes = image_bytes_at(reading->image, symbol.address, symbol.size);
	for (size_t i = 0; i < V8_OPERAND_SCALES && count <= V8_OPCODES && sizes.len == symbol.size; i++)
		memcpy(reading->v8->bytecode_sizes[i], sizes.ptr + i * count, count);
}

static void note_symbol(void *context, const char *text, struct file_symbol symbol)
{
	struct reading *reading = context;
	if (strcmp(text, "_ZN2v88internal7Version6major_E") == 0)
		reading->v8->major = file_u32(reading->image, symbol.address);
	else if (strcmp(text, "_ZN2v88internal7Version6minor_E") == 0)
		reading->v8->minor = file_u32(reading->image, symbol.address);
	else if (strcmp(text, "_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE") == 0)
		read_sizes(reading, symbol);
	if (strncmp(text, "v8dbg_", 6) != 0)
		return;
	struct str name = str_from(text + 6);
	if (str_equal(name, STR("TaggedSize")))
		reading->tagged_size = file_u32(reading->image, symbol.address);
	for (size_t i = 0; i < ARRAY_LEN(wanted); i++)
		if (str_starts_with(name, str_from(wanted[i].prefix)))
			*field_at(&reading->v8->layout, wanted[i].at) =
				(int32_t)file_u32(reading->image, symbol.address);
}

/* A stripped file has no symbol for the builtins, but they are by far the largest code without unwind tables.
 */
static void find_builtins(struct image *image, struct v8_file *v8)
{
	GElf_Shdr header;
	if (!image_section(image, ".eh_frame_hdr", &header))
		return;
	struct cursor table =
		image_cursor(image, ".eh_frame_hdr", image_section_bytes(image, ".eh_frame_hdr"));
	if (!str_equal(cursor_bytes(&table, 4), STR(EH_FRAME_HEADER)))
		return;
	cursor_skip(&table, 8);
	uint64_t start = 0, entry = 0;
	while (table.left >= 8) {
		uint64_t next = header.sh_addr + (uint64_t)(int32_t)cursor_u32(&table);
		if (start && next - start > LEAST_BUILTINS_BYTES &&
		    image_is_code(image, start + LEAST_BUILTINS_BYTES)) {
			uint64_t end = start + file_u32(image, entry + FDE_RANGE_AT);
			if (end < next && next - end > v8->builtins_end - v8->builtins)
				v8->builtins = end, v8->builtins_end = next;
		}
		start = next;
		entry = header.sh_addr + (uint64_t)(int32_t)cursor_u32(&table);
	}
}

static const char *check(struct v8_file *v8, const struct reading *reading)
{
	const struct cpu_layout *cpu = NULL;
	for (size_t i = 0; i < ARRAY_LEN(cpus); i++)
		cpu = cpus[i].machine == reading->image->machine ? &cpus[i] : cpu;
	if (!cpu || v8->major < OLDEST_MAJOR || v8->major > NEWEST_MAJOR)
		return "Cairn does not know this version";
	if (reading->tagged_size != 8)
		return "it compresses its pointers";
	v8->bytecode_register = cpu->bytecode_register;
	v8->offset_register = cpu->offset_register;
	v8->root_register = cpu->root_register;
	v8->entry_frame_bytes = cpu->entry_frame_bytes;
	for (size_t at = 0; at < AT(stream_type); at += sizeof(int32_t))
		if (*field_at(&v8->layout, at) == ABSENT)
			return "its constants for debuggers do not check out";
	return v8->builtins ? NULL : "its builtins cannot be found";
}

/* A program that links Node.js in has other code too. */
static bool has_engine_name(struct str name)
{
	return str_starts_with(name, STR("Builtins_")) || str_find(name, STR("v8::")) ||
	       str_find(name, STR("v8impl::")) || str_starts_with(name, STR("node::")) ||
	       str_starts_with(name, STR("napi_")) || str_find(name, STR("+0x"));
}

struct runtime_file *v8_recognize(struct image *image)
{
	if (!file_mentions(image, "v8dbg_SmiTag"))
		return NULL;
	struct v8_file *v8 = xcalloc(1, sizeof *v8);
	bool is_alone = str_find(str_basename(str_from(image->name)), STR("node"));
	v8->file = (struct runtime_file){.size = sizeof *v8,
					 .is_plumbing = is_alone ? all_is_plumbing : has_engine_name};
	for (size_t i = 0; i < ARRAY_LEN(wanted); i++)
		*field_at(&v8->layout, wanted[i].at) = wanted[i].otherwise;
	struct reading reading = {image, v8, 0};
	file_visit_symbols(image, note_symbol, &reading);
	if (v8->layout.code_wrapper != ABSENT)
		v8->layout.code_positions = v8->layout.code_wrapper - 8;
	find_builtins(image, v8);
	snprintf(v8->file.description, sizeof v8->file.description, "V8 %u.%u", v8->major, v8->minor);
	v8->file.problem = check(v8, &reading);
	return &v8->file;
}
