#include "runtimes/hotspot/methods.h"

#include <sys/param.h>

#define HAS_LINE_TABLE 1
#define HIDDEN_IN_METHOD_FLAGS 8 /* until 20 */
#define HIDDEN_IN_CONST_FLAGS (1 << 12)
#define LONG_LINE_ENTRY 0xff
#define MOST_LINES 65536

void java_methods_deinit(struct java_methods *methods)
{
	vec_foreach (method, &methods->all)
		vec_deinit(&method->lines);
	vec_deinit(&methods->all);
	map_deinit(&methods->by_address);
}

/* UNSIGNED5: a low byte ends the number, and each other gives six bits. Since 20, no byte is 0. */
uint32_t java_read_number(struct java_methods *methods, uint64_t *at)
{
	uint32_t excluded = methods->version >= 20, sum = 0;
	for (unsigned i = 0; i < 5; i++) {
		uint32_t byte = memory_u8(&methods->process->memory, (*at)++);
		sum += (byte - excluded) << 6 * i;
		if (byte < 192)
			break;
	}
	return sum;
}

static uint32_t read_signed(struct java_methods *methods, uint64_t *at)
{
	uint32_t value = java_read_number(methods, at);
	return value >> 1 ^ -(value & 1);
}

static void read_lines(struct java_methods *methods, struct java_method *method)
{
	struct java_line entry = {0};
	uint64_t at = method->bytecodes + method->code_size;
	for (uint8_t byte;
	     method->lines.len < MOST_LINES && (byte = memory_u8(&methods->process->memory, at++));) {
		entry.bci += byte == LONG_LINE_ENTRY ? read_signed(methods, &at) : byte >> 3;
		entry.line += byte == LONG_LINE_ENTRY ? read_signed(methods, &at) : byte & 7;
		if (entry.bci > method->code_size)
			return;
		vec_push(&method->lines, entry);
	}
}

static bool read_symbol(struct java_methods *methods, uint64_t symbol, struct strbuf *text)
{
	struct target_memory *memory = &methods->process->memory;
	uint16_t length = memory_u16(memory, symbol + methods->layout->symbol_length);
	return memory_read_bytes(memory, symbol + methods->layout->symbol_body, length, text) && length &&
	       !str_find_char(strbuf_str(text), '\0');
}

/* The index of the constant is at `index_at`. */
static bool read_constant(struct java_methods *methods, uint64_t pool, uint64_t index_at, struct strbuf *text)
{
	struct target_memory *memory = &methods->process->memory;
	uint64_t index = memory_u16(memory, index_at);
	return index &&
	       read_symbol(methods, memory_u64(memory, pool + methods->layout->pool_size + 8 * index), text);
}

static void add_class_name(struct strbuf *text, struct str internal)
{
	for (size_t i = 0; i < internal.len; i++)
		strbuf_add_char(text, (char)(internal.ptr[i] == '/' ? '.' : internal.ptr[i]));
}

/* "(I[Ljava/lang/String;)V" gives "(int, java.lang.String[])". */
static void add_parameters(struct strbuf *text, struct str signature)
{
	static const char letters[] = "BCDFIJSZ";
	static const char *const types[] = {"byte", "char", "double", "float",
					    "int",  "long", "short",  "boolean"};
	strbuf_add_char(text, '(');
	for (struct str rest = str_skip(signature, 1); rest.len && rest.ptr[0] != ')';) {
		strbuf_add(text, rest.len + 1 < signature.len ? STR(", ") : STR(""));
		size_t dimensions = 0;
		while (str_strip_prefix(&rest, STR("[")))
			dimensions++;
		const char *letter = rest.len ? strchr(letters, rest.ptr[0]) : NULL;
		rest = str_skip(rest, 1);
		add_class_name(text, letter ? str_from(types[letter - letters]) : str_split(&rest, ';'));
		while (dimensions--)
			strbuf_add(text, STR("[]"));
	}
	strbuf_add_char(text, ')');
}

/* A class knows only the name of its source file, which lies in the folder of its package. */
static uint32_t source_path(struct java_methods *methods, uint64_t pool, struct str class_name)
{
	SCOPED(strbuf_deinit) struct strbuf file = {0}, path = {0};
	if (!read_constant(methods, pool, pool + methods->layout->source_file_index, &file))
		return 0;
	strbuf_add(&path, str_head(class_name, class_name.len - str_basename(class_name).len));
	strbuf_add(&path, strbuf_str(&file));
	return script_string(methods->process->frames, strbuf_str(&path));
}

/* The method handles' adapters and the classes behind lambdas are hidden, as are some of the library's own.
 */
static bool is_hidden(struct java_methods *methods, uint64_t address, uint64_t const_method)
{
	const struct hotspot_layout *layout = methods->layout;
	struct target_memory *memory = &methods->process->memory;
	return methods->version <= 20
		       ? memory_u16(memory, address + layout->method_flags) & HIDDEN_IN_METHOD_FLAGS
		       : memory_u32(memory, const_method + layout->const_flags) & HIDDEN_IN_CONST_FLAGS;
}

/* A hidden class ends in its address, which no two runs share. */
static struct str without_address(struct str class_name)
{
	const char *suffix = str_find(class_name, STR("+0x"));
	return suffix ? str_between(class_name.ptr, suffix) : class_name;
}

static struct java_identity identify(struct java_methods *methods, uint64_t address)
{
	const struct hotspot_layout *layout = methods->layout;
	struct target_memory *memory = &methods->process->memory;
	uint64_t const_method = memory_u64(memory, address + layout->const_method);
	uint64_t pool = memory_u64(memory, const_method + layout->constants);
	uint64_t name =
		memory_u64(memory, memory_u64(memory, pool + layout->pool_holder) + layout->class_name);
	/* A symbol starts with its count of references, and then a random hash. */
	return (struct java_identity){const_method, pool, name, memory_u64(memory, name) >> 16};
}

static bool read_method(struct java_methods *methods, uint64_t address, struct java_method *method)
{
	const struct hotspot_layout *layout = methods->layout;
	struct target_memory *memory = &methods->process->memory;
	struct script_frames *frames = methods->process->frames;
	uint64_t const_method = method->identity.const_method, pool = method->identity.pool;
	SCOPED(strbuf_deinit) struct strbuf class_name = {0}, name = {0}, signature = {0}, whole = {0};
	if (!read_constant(methods, pool, const_method + layout->signature_index, &signature) ||
	    signature.data[0] != '(' ||
	    !read_constant(methods, pool, const_method + layout->name_index, &name) ||
	    !read_symbol(methods, method->identity.class_name, &class_name))
		return false;
	method->bytecodes = const_method + layout->const_method_size;
	method->code_size = memory_u16(memory, const_method + layout->code_size);
	if (memory_u16(memory, const_method + layout->const_flags) & HAS_LINE_TABLE)
		read_lines(methods, method);

	add_class_name(&whole, without_address(strbuf_str(&class_name)));
	strbuf_printf(&whole, ".%.*s", STR_ARG(strbuf_str(&name)));
	add_parameters(&whole, strbuf_str(&signature));
	struct script_function function = {.name = script_string(frames, strbuf_str(&whole)),
					   .module = script_string(frames, JAVA_MODULE),
					   .file = source_path(methods, pool, strbuf_str(&class_name)),
					   .line = method->lines.len ? method->lines.data[0].line : 0,
					   .kind = FRAME_SCRIPT,
					   .is_plumbing = is_hidden(methods, address, const_method)};
	method->function = script_function(frames, function);
	return true;
}

const struct java_method *java_methods_find(struct java_methods *methods, uint64_t address)
{
	struct target_memory *memory = &methods->process->memory;
	uint32_t id = map_get(&methods->by_address, address);
	struct java_method *known = id == NO_ID ? NULL : &methods->all.data[id];
	if (address % 8 || (known && tenure_is_fresh(&known->tenure, memory)))
		return known;
	struct java_method method = {.predecessor = id, .identity = identify(methods, address)};
	bool is_readable = memory_read(memory, address, &(char){0}, 1) && !memory->is_gone;
	if (known && (!is_readable || !memcmp(&method.identity, &known->identity, sizeof method.identity))) {
		tenure_extend(&known->tenure, memory);
		return known;
	}
	if (!read_method(methods, address, &method))
		return known;
	method.tenure = tenure_begin(memory);
	if (known)
		tenure_follow(&method.tenure, &known->tenure, method.function == known->function);
	*map_slot(&methods->by_address, address) = (uint32_t)vec_push(&methods->all, method);
	return &vec_last(&methods->all);
}

const struct java_method *java_method_before(const struct java_methods *methods,
					     const struct java_method *method)
{
	return method->predecessor == NO_ID ? NULL : &methods->all.data[method->predecessor];
}

uint32_t java_method_frame(struct java_methods *methods, const struct java_method *method, uint64_t bci,
			   uint32_t inlined_into)
{
	struct java_line best = {0};
	vec_foreach (entry, &method->lines)
		if (entry->bci <= (bci < method->code_size ? bci : 0) && entry->bci >= best.bci)
			best = *entry;
	return script_frame(methods->process->frames, method->function, best.line, inlined_into);
}
