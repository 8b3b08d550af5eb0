#include "binary/names/demangle.h"

/* Leaves out libiberty.h, which declares its own xmalloc() and the like. */
#define LIBIBERTY_H
#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
	/* libiberty takes stack in proportion to a symbol's length. */
	LONGEST_SYMBOL = 8 << 10,
	/* Back references let a short symbol spell an exponentially long name. */
	LONGEST_NAME = 256 << 10,
};

static bool is_number(struct str s)
{
	for (size_t i = 0; i < s.len; i++)
		if (!char_is_digit(s.ptr[i]))
			return false;
	return s.len > 0;
}

static bool is_clone_word(struct str word)
{
	static const char *const words[] = {"cold",	"isra",	      "constprop", "part",	  "llvm",
					    "lto_priv", "localalias", "__uniq",	   "specialized", "__part"};
	for (size_t i = 0; i < ARRAY_LEN(words); i++)
		if (str_equal(word, str_from(words[i])))
			return true;
	return false;
}

struct str symbol_base_name(struct str symbol)
{
	const char *version = str_find_char(symbol, '@');
	if (version && version > symbol.ptr && !str_ends_with(symbol, STR("@plt")))
		symbol = str_between(symbol.ptr, version);
	/* A number goes only with a word before it: Go's main.f.func1.2 and GCC's f._omp_fn.0 are functions.
	 */
	for (struct str rest = symbol;;) {
		const char *dot = str_find_last_char(rest, '.');
		if (!dot || dot == rest.ptr)
			return symbol;
		struct str word = str_between(dot + 1, str_end(rest));
		rest = str_between(rest.ptr, dot);
		if (is_clone_word(word))
			symbol = rest;
		else if (!is_number(word))
			return symbol;
	}
}

/* Legacy Rust symbols are valid C++ symbols too, and only the hash at their end gives them away. */
bool is_rust_symbol(struct str symbol)
{
	enum { HASH_DIGITS = 16 };
	if (str_starts_with(symbol, STR("_R")))
		return true;
	if (!str_starts_with(symbol, STR("_ZN")) || !str_strip_suffix(&symbol, STR("E")) ||
	    symbol.len < HASH_DIGITS)
		return false;
	uint64_t hash;
	return str_to_hex(str_skip(symbol, symbol.len - HASH_DIGITS), &hash) &&
	       str_ends_with(str_head(symbol, symbol.len - HASH_DIGITS), STR("17h"));
}

struct printer {
	struct strbuf *out;
	size_t limit;
	jmp_buf too_long;
};

static void print(const char *text, size_t len, void *context)
{
	struct printer *printer = context;
	if (printer->out->len + len > printer->limit)
		longjmp(printer->too_long, 1);
	strbuf_add(printer->out, (struct str){text, len});
}

/* The callback demanglers keep their state on the stack, so they can be left by a jump. */
static bool run_demangler(int (*demangler)(const char *, int, demangle_callbackref, void *), int options,
			  const char *symbol, struct strbuf *out)
{
	struct printer printer = {.out = out, .limit = out->len + LONGEST_NAME};
	if (setjmp(printer.too_long) == 0 && demangler(symbol, options, print, &printer))
		return true;
	out->len = printer.limit - LONGEST_NAME;
	return false;
}

static bool demangle_d(const char *symbol, struct strbuf *out)
{
	AUTO(free) char *name = dlang_demangle(symbol, DMGL_PARAMS);
	strbuf_add(out, str_from(name));
	return name != NULL;
}

bool demangle(struct str symbol, struct strbuf *out)
{
	if (symbol.len < 3 || symbol.ptr[0] != '_' || !str_find_char(STR("ZRD"), symbol.ptr[1]))
		return false;
	bool is_stub = str_strip_suffix(&symbol, STR("@plt"));
	symbol = symbol_base_name(symbol);
	if (symbol.len > LONGEST_SYMBOL)
		return false;
	AUTO(free) char *text = xstrndup(symbol.ptr, symbol.len);
	bool done;
	if (text[1] == 'D')
		done = demangle_d(text, out);
	else if (is_rust_symbol(symbol) && run_demangler(rust_demangle_callback, DMGL_PARAMS, text, out))
		done = true;
	else
		done = run_demangler(cplus_demangle_v3_callback,
				     DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP | DMGL_NO_RECURSE_LIMIT, text,
				     out);
	if (done && is_stub)
		strbuf_add(out, STR("@plt"));
	return done;
}
