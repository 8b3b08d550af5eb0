#include "runtimes/hotspot/layout.h"

#include <stdio.h>

#include "runtimes/common/file_symbols.h"

#define OLDEST_VERSION 17
#define NEWEST_VERSION 25
#define MOST_ENTRIES 4096
#define LONGEST_NAME 128

static const char *const symbol_names[HOTSPOT_SYMBOL_COUNT] = {"gHotSpotVMStructs",
							       "gHotSpotVMStructEntryArrayStride",
							       "gHotSpotVMStructEntryTypeNameOffset",
							       "gHotSpotVMStructEntryFieldNameOffset",
							       "gHotSpotVMStructEntryIsStaticOffset",
							       "gHotSpotVMStructEntryOffsetOffset",
							       "gHotSpotVMStructEntryAddressOffset",
							       "gHotSpotVMTypes",
							       "gHotSpotVMTypeEntryArrayStride",
							       "gHotSpotVMTypeEntryTypeNameOffset",
							       "gHotSpotVMTypeEntrySizeOffset",
							       "_ZN12StubCodeDesc5_listE"};

/* From frame_CPU.hpp, and the registers' names in assembler_CPU.hpp. Registers have their DWARF numbers. */
static const struct cpu_layout {
	uint16_t machine;
	uint8_t method, bytecode, sender_sp, sender_sp_before_20;
	int bytecode_slot;
} cpus[] = {
	{EM_X86_64, 3, 13, 13, 13, -64},
	{EM_AARCH64, 12, 22, 19, 13, -72},
};

#define AT(member) offsetof(struct hotspot_layout, member)

/* A name without a field is that of a type, for its size. Those from `code_begin` on depend on the version.
 */
static const struct wanted {
	const char *name;
	size_t at;
} wanted[] = {
	{"CodeCache::_heaps", AT(heaps)},
	{"GrowableArrayBase::_len", AT(array_length)},
	{"GrowableArray<int>::_data", AT(array_data)},
	{"CodeHeap::_memory", AT(heap_memory)},
	{"CodeHeap::_segmap", AT(heap_segments)},
	{"CodeHeap::_log2_segment_size", AT(heap_segment_shift)},
	{"VirtualSpace::_low", AT(space_low)},
	{"VirtualSpace::_high_boundary", AT(space_limit)},
	{"HeapBlock::Header::_used", AT(block_is_used)},
	{"HeapBlock", AT(block_size)},
	{"AbstractInterpreter::_code", AT(interpreter)},
	{"StubQueue::_stub_buffer", AT(queue_buffer)},
	{"StubQueue::_buffer_limit", AT(queue_limit)},
	{"StubRoutines::_call_stub_return_address", AT(call_stub_return)},
	{"CodeBlob::_name", AT(blob_name)},
	{"CodeBlob::_size", AT(blob_size)},
	{"CodeBlob::_frame_size", AT(blob_frame_words)},
	{"CodeBlob::_frame_complete_offset", AT(blob_framed_at)},
	{"CompiledMethod::_method", AT(method_of_code)},
	{"nmethod::_method", AT(method_of_code)},
	{"nmethod::_compile_id", AT(compile_id)},
	{"nmethod::_orig_pc_offset", AT(original_pc)},
	{"nmethod::_scopes_pcs_offset", AT(pc_descs)},
	{"PcDesc", AT(pc_desc_size)},
	{"PcDesc::_pc_offset", AT(pc_desc_offset)},
	{"PcDesc::_scope_decode_offset", AT(pc_desc_scope)},
	{"Method::_constMethod", AT(const_method)},
	{"ConstMethod::_constants", AT(constants)},
	{"ConstMethod::_flags", AT(const_flags)},
	{"ConstMethod::_flags._flags", AT(const_flags)},
	{"ConstMethod::_code_size", AT(code_size)},
	{"ConstMethod::_name_index", AT(name_index)},
	{"ConstMethod::_signature_index", AT(signature_index)},
	{"ConstMethod", AT(const_method_size)},
	{"ConstantPool", AT(pool_size)},
	{"ConstantPool::_pool_holder", AT(pool_holder)},
	{"ConstantPool::_source_file_name_index", AT(source_file_index)},
	{"Klass::_name", AT(class_name)},
	{"Symbol::_length", AT(symbol_length)},
	{"Symbol::_body", AT(symbol_body)},
	{"CodeBlob::_code_begin", AT(code_begin)},
	{"CompiledMethod::_scopes_data_begin", AT(scopes_begin)},
	{"CompiledMethod::_deopt_handler_begin", AT(deopt_begin)},
	{"nmethod::_dependencies_offset", AT(dependencies)},
	{"nmethod::_metadata_offset", AT(metadata)},
	{"Method::_flags", AT(method_flags)},
	{"CodeBlob::_code_offset", AT(code_offset)},
	{"nmethod::_immutable_data", AT(immutable_data)},
	{"nmethod::_scopes_data_offset", AT(scopes_offset)},
	{"nmethod::_deopt_handler_offset", AT(deopt_offset)},
	{"CodeBlob::_data_offset", AT(data_offset)},
	{"CodeBlob::_mutable_data", AT(mutable_data)},
	{"CodeBlob::_relocation_size", AT(relocation_size)},
};

static const struct cpu_layout *find_cpu(uint16_t machine)
{
	for (size_t i = 0; i < ARRAY_LEN(cpus); i++)
		if (cpus[i].machine == machine)
			return &cpus[i];
	return NULL;
}

/* "OpenJDK 64-Bit Server VM (17.0.15+6-Debian-1deb12u1) for linux-amd64" gives "17.0.15". */
static struct str find_release(struct image *image)
{
	struct str data = image_section_bytes(image, ".rodata"), marker = STR("Server VM (");
	const char *found = str_find(data, marker);
	struct str release = found ? str_head(str_between(found + marker.len, str_end(data)), 16) : STR("");
	size_t len = 0;
	while (len < release.len && (char_is_digit(release.ptr[len]) || release.ptr[len] == '.'))
		len++;
	return str_head(release, len);
}

struct runtime_file *hotspot_recognize(struct image *image)
{
	struct file_symbol symbols[HOTSPOT_SYMBOL_COUNT];
	if (!file_mentions(image, symbol_names[STRUCT_STRIDE]))
		return NULL;
	file_find_symbols(image, symbol_names, HOTSPOT_SYMBOL_COUNT, symbols);
	if (!symbols[STRUCTS].address)
		return NULL;
	struct hotspot_file *jvm = xcalloc(1, sizeof *jvm);
	jvm->file = (struct runtime_file){.size = sizeof *jvm, .is_plumbing = all_is_plumbing};
	for (size_t i = 0; i < HOTSPOT_SYMBOL_COUNT; i++)
		jvm->symbols[i] = symbols[i].address;
	struct str release = find_release(image);
	snprintf(jvm->file.description, sizeof jvm->file.description, "HotSpot%s%.*s", release.len ? " " : "",
		 STR_ARG(release));
	uint64_t version = 0;
	str_to_u64(str_split(&release, '.'), &version);
	jvm->version = (unsigned)version;
	jvm->machine = image->machine;
	/* Java 8 calls its JVM 25.402. */
	uint64_t minor = 0;
	str_to_u64(str_split(&release, '.'), &minor);
	if (version < OLDEST_VERSION || version > NEWEST_VERSION || minor || !find_cpu(image->machine))
		jvm->file.problem = "Cairn does not know this version";
	return &jvm->file;
}

static uint64_t variable(struct runtime_process *process, enum hotspot_table_symbol symbol)
{
	return memory_u64(&process->memory,
			  process->bias + ((struct hotspot_file *)process->file)->symbols[symbol]);
}

/* Adds the name that a member of the entry points to. */
static bool add_name(struct runtime_process *process, uint64_t entry, enum hotspot_table_symbol member,
		     struct strbuf *name)
{
	SCOPED(strbuf_deinit) struct strbuf part = {0};
	uint64_t address = memory_u64(&process->memory, entry + variable(process, member));
	memory_read_text(&process->memory, address, LONGEST_NAME, &part);
	strbuf_add(name, strbuf_str(&part));
	return address;
}

static vm_field *field_at(struct hotspot_layout *layout, size_t at)
{
	return (vm_field *)((char *)layout + at);
}

static void note(struct hotspot_layout *layout, struct strbuf *name, uint64_t value)
{
	for (size_t i = 0; i < ARRAY_LEN(wanted); i++)
		if (str_equal(strbuf_str(name), str_from(wanted[i].name)))
			*field_at(layout, wanted[i].at) = value;
	name->len = 0;
}

static void read_tables(struct runtime_process *process, struct hotspot_layout *layout)
{
	struct target_memory *memory = &process->memory;
	SCOPED(strbuf_deinit) struct strbuf name = {0};
	uint64_t entry = variable(process, STRUCTS);
	for (size_t i = 0; i < MOST_ENTRIES && add_name(process, entry, STRUCT_TYPE, &name); i++) {
		strbuf_add(&name, STR("::"));
		add_name(process, entry, STRUCT_FIELD, &name);
		bool is_static = memory_u32(memory, entry + variable(process, STRUCT_IS_STATIC));
		note(layout, &name,
		     memory_u64(memory,
				entry + variable(process, is_static ? STRUCT_ADDRESS : STRUCT_OFFSET)));
		entry += variable(process, STRUCT_STRIDE);
	}
	entry = variable(process, TYPES);
	for (size_t i = 0; i < MOST_ENTRIES && add_name(process, entry, TYPE_NAME, &name); i++) {
		note(layout, &name, memory_u64(memory, entry + variable(process, TYPE_SIZE)));
		entry += variable(process, TYPE_STRIDE);
	}
}

static bool is_complete(struct hotspot_layout *layout)
{
	for (size_t at = 0; at < AT(code_begin); at += sizeof(vm_field))
		if (*field_at(layout, at) == VM_ABSENT)
			return false;
	if (layout->pc_desc_size < 8 || layout->pc_desc_size > 64)
		return false;
	if (layout->code_begin != VM_ABSENT)
		return layout->scopes_begin != VM_ABSENT && layout->dependencies != VM_ABSENT &&
		       layout->metadata != VM_ABSENT;
	return layout->code_offset != VM_ABSENT && layout->immutable_data != VM_ABSENT &&
	       layout->scopes_offset != VM_ABSENT &&
	       (layout->mutable_data != VM_ABSENT || layout->metadata != VM_ABSENT);
}

bool hotspot_read_layout(struct runtime_process *process, struct hotspot_layout *layout)
{
	const struct hotspot_file *file = (const struct hotspot_file *)process->file;
	const struct cpu_layout *cpu = find_cpu(file->machine);
	*layout = (struct hotspot_layout){.method_register = cpu->method,
					  .bytecode_register = cpu->bytecode,
					  .sender_sp_register = file->version < 20 ? cpu->sender_sp_before_20
										   : cpu->sender_sp,
					  .sender_sp_slot = -8,
					  .method_slot = -24,
					  .bytecode_slot = cpu->bytecode_slot};
	for (size_t i = 0; i < ARRAY_LEN(wanted); i++)
		*field_at(layout, wanted[i].at) = VM_ABSENT;
	read_tables(process, layout);
	return is_complete(layout);
}
