/*
 * .gopclntab has a header, a sorted list of functions, and a record for each. A record refers to "pc tables",
 * which give a value for each instruction: the frame's size, the file, the line, and the node of the
 * function's tree of inlined calls. The trees lie elsewhere, at an address that only the runtime's
 * `moduledata` variable holds. From Go 1.26 on, so does the start of the code.
 */
#include "binary/go/go.h"

#include <sys/param.h>

#include "binary/elf/relocate.h"
#include "binary/names/warnings.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

enum {
	FLAG_TOP_FRAME = 1,
	FLAG_WRITES_SP = 2,
	PCDATA_INLINE_INDEX = 2,
	FUNCDATA_INLINE_TREE = 3,
	MOST_INLINE_DEPTH = 1000,
	OLDEST_KNOWN = 18,
	NEWEST_KNOWN = 26,
};

struct go_tables {
	struct image *image;
	bool is_1_20;
	uint8_t quantum; /* the size that every instruction's is a multiple of */
	uint64_t text, function_count;
	struct str names, unit_files, files, pc_tables, functions, inline_trees;
};

struct go_function {
	uint64_t entry;
	uint32_t name, frame_sizes, files, lines, first_file, start_line, inline_indices, inline_tree;
	uint8_t flags;
};

static struct cursor cursor_at(const struct go_tables *go, struct str table, uint64_t offset)
{
	struct cursor cursor = image_cursor(go->image, ".gopclntab", table);
	cursor_skip(&cursor, offset);
	return cursor;
}

static uint32_t u32_at(const struct go_tables *go, struct str table, uint64_t index)
{
	struct cursor cursor = cursor_at(go, table, index * sizeof(uint32_t));
	return cursor_u32(&cursor);
}

static uint64_t word_at(const struct go_tables *go, struct str table, uint64_t index)
{
	if (!go->image->is_64)
		return u32_at(go, table, index);
	struct cursor cursor = cursor_at(go, table, index * sizeof(uint64_t));
	return cursor_u64(&cursor);
}

static const char *text_at(struct str table, uint64_t offset)
{
	struct str rest = str_skip(table, offset);
	return str_find_char(rest, '\0') ? rest.ptr : "";
}

static bool read_header(struct go_tables *go, struct str table)
{
	struct cursor cursor = cursor_at(go, table, 0);
	uint32_t magic = cursor_u32(&cursor);
	uint16_t padding = cursor_u16(&cursor);
	go->quantum = cursor_u8(&cursor);
	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || padding || !go->quantum ||
	    cursor_u8(&cursor) != (go->image->is_64 ? 8 : 4))
		return false;
	struct str words = cursor_bytes(&cursor, cursor.left);
	go->is_1_20 = magic == MAGIC_1_20;
	go->function_count = word_at(go, words, 0);
	go->text = word_at(go, words, 2);
	struct str *parts[] = {&go->names, &go->unit_files, &go->files, &go->pc_tables, &go->functions};
	for (size_t i = 0; i < ARRAY_LEN(parts); i++)
		*parts[i] = str_skip(table, word_at(go, words, 3 + i));
	return go->function_count && go->function_count < go->functions.len / 8;
}

/* Gives the table's address, or 0. A system linker merges it into another section when it makes a PIE. */
static uint64_t find_table(struct go_tables *go)
{
	static const char *const sections[] = {".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro"};
	for (size_t i = 0; i < ARRAY_LEN(sections); i++) {
		GElf_Shdr header;
		if (!image_section(go->image, sections[i], &header))
			continue;
		struct str bytes = image_section_bytes(go->image, sections[i]);
		for (size_t at = 0; at < bytes.len; at += sizeof(uint32_t))
			if (read_header(go, str_skip(bytes, at)))
				return header.sh_addr + at;
	}
	return 0;
}

/* `moduledata` is known by its first two words, which point to the table and to the names in it. */
static void read_module_data(struct go_tables *go, uint64_t table_address)
{
	enum { TEXT_WORD = 22, TREES_WORD_1_18 = 38, TREES_WORD_1_20 = 40 };
	const char *section = image_has_section(go->image, ".go.module") ? ".go.module" : ".noptrdata";
	GElf_Shdr header;
	if (!image_section(go->image, section, &header))
		return;
	SCOPED(strbuf_deinit) struct strbuf copy = {0};
	strbuf_add(&copy, image_section_bytes(go->image, section));
	relocate_pointers(go->image, header.sh_addr, copy.data, copy.len);
	struct str data = strbuf_str(&copy);
	for (size_t i = 0; i < data.len / (go->image->is_64 ? 8 : 4); i++) {
		if (word_at(go, data, i) != table_address ||
		    !str_equal(image_bytes_at(go->image, word_at(go, data, i + 1), 8),
			       str_head(go->names, 8)))
			continue;
		go->text = word_at(go, data, i + TEXT_WORD);
		uint64_t trees = word_at(go, data, i + (go->is_1_20 ? TREES_WORD_1_20 : TREES_WORD_1_18));
		go->inline_trees = image_bytes_at(go->image, trees, UINT64_MAX);
		return;
	}
}

/* "go1.26.3". It follows a header of 32 bytes; before Go 1.18 it lay elsewhere, and this gives nothing. */
static struct str read_version(struct image *image)
{
	enum { FLAGS_AT = 15, HAS_INLINE_STRINGS = 2, HEADER_BYTES = 32, LONGEST_VERSION = 64 };
	struct str info = image_section_bytes(image, ".go.buildinfo");
	if (info.len < HEADER_BYTES || !(info.ptr[FLAGS_AT] & HAS_INLINE_STRINGS))
		return STR("");
	struct cursor cursor = image_cursor(image, ".go.buildinfo", str_skip(info, HEADER_BYTES));
	uint64_t size = cursor_uleb(&cursor);
	return str_head(cursor_bytes(&cursor, size), LONGEST_VERSION);
}

/* 26 for "go1.26.3", and for "devel go1.26-abc". 0 if it does not say. */
static unsigned minor_version(struct str version)
{
	const char *start = str_find(version, STR("go1."));
	unsigned minor = 0;
	for (const char *at = start ? start + 4 : str_end(version);
	     at < str_end(version) && char_is_digit(*at); at++)
		minor = MIN(minor * 10 + (unsigned)(*at - '0'), UINT16_MAX);
	return minor;
}

static struct error *unknown_version(struct image *image, const char *consequence)
{
	struct str version = read_version(image);
	return error_new("%s was built by %.*s, and Cairn knows the tables of Go 1.%d to 1.%d, so %s",
			 image->name, STR_ARG(version.len ? version : STR("an unknown version of Go")),
			 OLDEST_KNOWN, NEWEST_KNOWN, consequence);
}

struct go_tables *go_tables_create(struct image *image, struct strset *warnings)
{
	if (!image_has_section(image, ".noptrdata") && !image_has_section(image, ".gopclntab"))
		return NULL;
	AUTO(free) struct go_tables *go = xcalloc(1, sizeof *go);
	go->image = image;
	uint64_t address = find_table(go);
	if (address)
		read_module_data(go, address);
	if (!address || !image_is_code(image, go->text)) {
		warnings_add(warnings, unknown_version(image, "it cannot use them for names or stacks"));
		return NULL;
	}
	/* The tables have a magic number to vouch for them, but `moduledata` changes without notice. */
	if (minor_version(read_version(image)) > NEWEST_KNOWN) {
		go->inline_trees = STR("");
		warnings_add(warnings, unknown_version(image, "its inlined frames are left out"));
	}
	return TAKE(go);
}

void go_tables_destroy(struct go_tables *go)
{
	free(go);
}

static bool find_function(const struct go_tables *go, uint64_t address, struct go_function *function)
{
	/* The list has pairs of an entry and a record's offset, and ends with the end of the code. */
	size_t after = PARTITION_POINT(i, go->function_count + 1,
				       go->text + u32_at(go, go->functions, 2 * i) <= address);
	if (!after || after > go->function_count)
		return false;
	struct cursor record = cursor_at(go, go->functions, u32_at(go, go->functions, 2 * after - 1));
	function->entry = go->text + cursor_u32(&record);
	function->name = cursor_u32(&record);
	cursor_skip(&record, 8); /* args, deferreturn */
	function->frame_sizes = cursor_u32(&record);
	function->files = cursor_u32(&record);
	function->lines = cursor_u32(&record);
	uint32_t pcdata_count = cursor_u32(&record);
	function->first_file = cursor_u32(&record);
	function->start_line = go->is_1_20 ? cursor_u32(&record) : 0;
	cursor_skip(&record, 1); /* funcID */
	function->flags = cursor_u8(&record);
	cursor_skip(&record, 1);
	uint8_t funcdata_count = cursor_u8(&record);
	struct str pcdata = cursor_array(&record, pcdata_count, sizeof(uint32_t));
	struct str funcdata = cursor_array(&record, funcdata_count, sizeof(uint32_t));
	function->inline_indices = u32_at(go, pcdata, PCDATA_INLINE_INDEX);
	function->inline_tree = u32_at(go, funcdata, FUNCDATA_INLINE_TREE);
	return !record.failed;
}

/* A pc table has pairs of a zigzag change of the value and the length of code that it holds for.
 * Gives -1 where there is no value. */
static int32_t pc_value(const struct go_tables *go, const struct go_function *function, uint32_t table,
			uint64_t address)
{
	struct cursor cursor = cursor_at(go, go->pc_tables, table);
	uint32_t value = UINT32_MAX;
	for (uint64_t end = function->entry; table && !cursor.failed;) {
		uint32_t change = (uint32_t)cursor_uleb(&cursor);
		if (!change && end != function->entry)
			break;
		value += -(change & 1) ^ (change >> 1);
		end += cursor_uleb(&cursor) * go->quantum;
		if (address < end)
			return (int32_t)value;
	}
	return -1;
}

struct inlined_call {
	uint32_t name, call_offset, start_line;
};

static bool find_inlined_call(const struct go_tables *go, const struct go_function *function,
			      uint64_t address, struct inlined_call *call)
{
	enum { NODE_BYTES_1_18 = 20, NODE_BYTES_1_20 = 16 };
	int32_t index = pc_value(go, function, function->inline_indices, address);
	if (index < 0)
		return false;
	uint64_t offset = (uint64_t)index * (go->is_1_20 ? NODE_BYTES_1_20 : NODE_BYTES_1_18);
	struct cursor node = cursor_at(go, go->inline_trees, function->inline_tree + offset);
	cursor_skip(&node, go->is_1_20 ? 4 : 12);
	call->name = cursor_u32(&node);
	call->call_offset = cursor_u32(&node);
	call->start_line = go->is_1_20 ? cursor_u32(&node) : 0;
	return !node.failed;
}

void go_tables_lookup(const struct go_tables *go, uint64_t address, struct function_table *functions,
		      symbol_frame_vec *frames)
{
	struct go_function function;
	bool is_inlined = find_function(go, address, &function);
	for (size_t depth = 0; is_inlined; depth++) {
		struct inlined_call call;
		is_inlined = depth < MOST_INLINE_DEPTH && find_inlined_call(go, &function, address, &call);
		if (!is_inlined)
			call = (struct inlined_call){.name = function.name,
						     .start_line = function.start_line};
		uint32_t id = function_table_add_name(functions, str_from(text_at(go->names, call.name)));
		struct symbol_frame frame = functions->frames.data[id];
		int32_t file = pc_value(go, &function, function.files, address);
		int32_t line = pc_value(go, &function, function.lines, address);
		if (file >= 0 && line >= 0) {
			frame.file = text_at(
				go->files, u32_at(go, go->unit_files, function.first_file + (uint64_t)file));
			frame.line = (uint32_t)line;
		}
		frame.declared_file = frame.file;
		frame.declared_line = call.start_line;
		vec_push(frames, frame);
		memmove(frames->data + 1, frames->data, (frames->len - 1) * sizeof frame);
		frames->data[0] = frame;
		/* The call site is described by an instruction that belongs to the caller. */
		address = function.entry + call.call_offset;
	}
}

bool go_tables_frame(const struct go_tables *go, uint64_t address, struct go_frame *frame)
{
	struct go_function function;
	if (!find_function(go, address, &function))
		return false;
	int32_t size = pc_value(go, &function, function.frame_sizes, address);
	/* mcall leaves its goroutine for good, and starts afresh on the scheduler's stack. */
	const char *name = text_at(go->names, function.name);
	*frame = (struct go_frame){(uint32_t)size,
				   .is_outermost = function.flags & FLAG_TOP_FRAME ||
						   strcmp(name, "runtime.mcall") == 0,
				   .switches_stack = function.flags & FLAG_WRITES_SP,
				   .grows_stack = strcmp(name, "runtime.morestack") == 0,
				   .is_callback = strcmp(name, "runtime.cgocallback") == 0};
	return size >= 0;
}
