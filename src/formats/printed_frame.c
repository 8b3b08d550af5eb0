#include "formats/printed_frame.h"

#include <inttypes.h>

#include "binary/names/demangle.h"

#define KERNEL_START UINT64_C(0xffff000000000000)

struct str symbol_without_offset(struct str symbol)
{
	const char *plus = str_find_last_char(symbol, '+');
	if (!plus || plus == symbol.ptr)
		return symbol;
	struct str offset = str_between(plus + 1, str_end(symbol));
	uint64_t value;
	bool is_offset =
		str_starts_with(offset, STR("0x")) ? str_to_hex(offset, &value) : str_to_u64(offset, &value);
	return is_offset ? str_between(symbol.ptr, plus) : symbol;
}

/* The parenthesis that opens the module in `text`, which ends with the one that closes it. Both the symbol
 * and the path may hold more of them, and those of a path need not balance. */
static const char *find_module(struct str text)
{
	size_t depth = 0;
	bool balanced = false;
	for (size_t at = text.len; at--;) {
		depth += text.ptr[at] == ')';
		if (text.ptr[at] != '(')
			continue;
		bool matches = !balanced && --depth == 0;
		if ((!at || char_is_blank(text.ptr[at - 1])) && (matches || text.ptr[at + 1] == '/'))
			return text.ptr + at;
		balanced |= matches;
	}
	return NULL;
}

/* Registers and the like may follow the module. */
static struct str without_later_columns(struct str text)
{
	const char *module = str_find(text, STR(" (/"));
	module = module ? module : str_find(text, STR(" (["));
	const char *end = module ? str_find(str_between(module, str_end(text)), STR(") ")) : NULL;
	return end ? str_between(text.ptr, end + 1) : text;
}

static bool is_user_mapping(struct str module)
{
	static const char *const starts[] = {"[vdso",	 "[vsyscall", "[heap",	  "[stack", "[anon",
					     "[uprobes", "[vectors",  "[sigpage", "[JIT"};
	for (size_t i = 0; i < ARRAY_LEN(starts); i++)
		if (str_starts_with(module, str_from(starts[i])))
			return true;
	return false;
}

static enum frame_kind kind_of(struct str module, uint64_t address)
{
	struct str name = str_basename(module);
	if ((str_starts_with(name, STR("perf-")) && str_ends_with(name, STR(".map"))) ||
	    str_starts_with(name, STR("jitted-")) || str_starts_with(module, STR("[JIT")))
		return FRAME_JIT;
	if (is_user_mapping(module))
		return FRAME_USER;
	bool in_kernel = address >= KERNEL_START || str_starts_with(module, STR("[")) ||
			 str_starts_with(name, STR("vmlinux")) || str_ends_with(name, STR(".ko")) ||
			 str_find(name, STR(".ko."));
	return in_kernel ? FRAME_KERNEL : FRAME_USER;
}

bool printed_frame_parse(struct str text, struct printed_frame *frame)
{
	*frame = (struct printed_frame){0};
	if (!str_to_hex(str_next_word(&text), &frame->address))
		return false;
	text = str_trim(text);
	if (!str_ends_with(text, STR(")")))
		text = without_later_columns(text);
	const char *open = str_ends_with(text, STR(")")) ? find_module(text) : NULL;
	struct str module = open ? str_between(open + 1, str_end(text) - 1) : STR("");
	frame->symbol = symbol_without_offset(open ? str_trim(str_between(text.ptr, open)) : text);
	frame->inlined = str_equal(module, STR("inlined"));
	if (!frame->inlined && !str_equal(module, STR("[unknown]")))
		frame->module = symbol_without_offset(module);
	str_strip_suffix(&frame->module, STR(" (deleted)"));
	frame->kind = kind_of(frame->module, frame->address);
	return true;
}

/* A C++ demangler leaves a legacy Rust symbol as "_$LT$T$GT$::f::h0123456789abcdef". Mangling that again
 * lets the Rust demangler finish the job. */
static bool demangle_half_done_rust(struct str name, struct strbuf *out)
{
	if (!str_find(name, STR("::h")) || !(str_find_char(name, '$') || str_find(name, STR(".."))))
		return false;
	SCOPED(strbuf_deinit) struct strbuf mangled = {0};
	strbuf_add(&mangled, STR("_ZN"));
	while (name.len) {
		struct str part = str_split(&name, ':');
		if (part.len)
			strbuf_printf(&mangled, "%zu%.*s", part.len, STR_ARG(part));
	}
	strbuf_add_char(&mangled, 'E');
	return demangle(strbuf_str(&mangled), out);
}

/* "Lpkg/Class;.method(I)V" loses the L and the return type, which leaves a parameter list like any other. */
static struct str tidy_java(struct str name)
{
	if (!str_starts_with(name, STR("L")) || str_find_char(name, ' '))
		return name;
	/* An agent may have cut the name short, in its parameter list. */
	const char *open = str_find_char(name, '('), *close = str_find_last_char(name, ')');
	if (open && str_find_char(name, ';'))
		name = str_between(name.ptr, close ? close + 1 : open);
	return str_find_char(name, '/') && !str_starts_with(name, STR("LazyCompile:")) ? str_skip(name, 1)
										       : name;
}

static struct function name_function(struct builder *builder, struct str symbol, enum frame_kind kind,
				     struct str qualifier)
{
	const char *clone = str_find(symbol, STR(" (.llvm."));
	if (clone)
		symbol = str_between(symbol.ptr, clone);
	if (kind != FRAME_JIT && !str_find_char(symbol, ' '))
		symbol = symbol_base_name(symbol);
	SCOPED(strbuf_deinit) struct strbuf name = {0};
	if (qualifier.len)
		strbuf_printf(&name, "%.*s`", STR_ARG(qualifier));
	struct function function = {0};
	if (demangle(symbol, &name) || demangle_half_done_rust(symbol, &name))
		function.linkage_name = builder_string(builder, symbol);
	else
		strbuf_add(&name, tidy_java(symbol));
	function.name = builder_string(builder, strbuf_str(&name));
	return function;
}

static struct function unnamed_function(struct builder *builder, const struct printed_frame *printed,
					bool by_address)
{
	struct str module = printed->module.len ? str_basename(printed->module) : STR("unknown");
	if (str_starts_with(module, STR("[")) && str_strip_suffix(&module, STR("]")))
		module = str_skip(module, 1);
	AUTO(free)
	char *name = by_address ? xasprintf("[%.*s <%" PRIx64 ">]", STR_ARG(module), printed->address)
				: xasprintf("[%.*s]", STR_ARG(module));
	return (struct function){.name = builder_string(builder, str_from(name))};
}

/* Removes and gives the first function of "outer->inlined". The arrows of C++ and Rust stay. */
static struct str next_in_chain(struct str *chain)
{
	size_t depth = 0;
	for (size_t i = 1; i + 2 < chain->len; i++) {
		char c = chain->ptr[i];
		struct str before = str_head(*chain, i);
		depth += c == '(' || c == '<';
		depth -= depth && (c == ')' || c == '>');
		if (c == '-' && chain->ptr[i + 1] == '>' && !depth && !str_ends_with(before, STR(" ")) &&
		    !str_ends_with(before, STR("operator"))) {
			*chain = str_skip(*chain, i + 2);
			return before;
		}
	}
	struct str last = *chain;
	chain->len = 0;
	return last;
}

void printed_frame_build(const struct printed_frame *printed, bool by_address, struct builder *builder,
			 id_vec *frames)
{
	uint32_t module = printed->module.len ? builder_module(builder, printed->module, STR("")) : 0;
	struct frame frame = {.file = printed->file.len ? builder_string(builder, printed->file) : 0,
			      .line = printed->line,
			      .kind = printed->kind,
			      .inlined = printed->inlined};
	struct str chain = str_equal(printed->symbol, STR("[unknown]")) ? STR("") : printed->symbol;
	do {
		struct str symbol = next_in_chain(&chain);
		frame.inlined |= str_strip_suffix(&symbol, STR("_[i]"));
		str_strip_suffix(&symbol, STR("_[j]"));
		struct str qualifier = printed->qualified && !frame.inlined ? printed->module : STR("");
		struct function function = symbol.len
						   ? name_function(builder, symbol, printed->kind, qualifier)
						   : unnamed_function(builder, printed, by_address);
		function.module = module;
		function.file = frame.file;
		frame.function = builder_function(builder, function);
		vec_push(frames, builder_frame(builder, frame));
		frame.inlined = true;
	} while (chain.len);
}
