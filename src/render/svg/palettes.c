#include "render/svg/palettes.h"

static bool has(struct str name, const char *part)
{
	return str_find(name, str_from(part)) != NULL;
}

/* These guess at the language of a frame that the input does not mark. */

static enum hues java_hues(struct str name)
{
	if (has(name, "/") || has(name, ":::") || str_starts_with(name, STR("java.")))
		return HUES_GREEN;
	return has(name, "::") ? HUES_YELLOW : HUES_RED;
}

static enum hues js_hues(struct str name)
{
	if (has(name, "::"))
		return HUES_YELLOW;
	if (has(name, ".js"))
		return HUES_GREEN;
	return has(name, ":") ? HUES_AQUA : HUES_RED;
}

static enum hues perl_hues(struct str name)
{
	if (has(name, "::"))
		return HUES_YELLOW;
	return has(name, "Perl") || has(name, ".pl") ? HUES_GREEN : HUES_RED;
}

static enum hues chain_hues(struct str name)
{
	return str_ends_with(name, STR("_[w]")) ? HUES_AQUA : HUES_BLUE;
}

static const struct palette {
	enum hues user, kernel, jit;
	bool by_module;
	enum hues (*guess)(struct str name); /* in place of `user` */
} palettes[] = {
	/* hot */ {.user = HUES_WARM, .kernel = HUES_BLUE, .jit = HUES_GREEN},
	/* module */ {.user = HUES_WARM, .kernel = HUES_BLUE, .jit = HUES_GREEN, .by_module = true},
	/* java */ {.user = HUES_RED, .kernel = HUES_ORANGE, .jit = HUES_GREEN, .guess = java_hues},
	/* js */ {.user = HUES_RED, .kernel = HUES_ORANGE, .jit = HUES_GREEN, .guess = js_hues},
	/* perl */ {.user = HUES_RED, .kernel = HUES_ORANGE, .jit = HUES_GREEN, .guess = perl_hues},
	/* mem */ {.user = HUES_GREEN, .kernel = HUES_ORANGE, .jit = HUES_AQUA},
	/* io */ {.user = HUES_BLUE, .kernel = HUES_PURPLE, .jit = HUES_GREEN},
	/* wakeup */ {.user = HUES_AQUA, .kernel = HUES_PURPLE, .jit = HUES_GREEN},
	/* chain */ {.user = HUES_BLUE, .kernel = HUES_PURPLE, .jit = HUES_GREEN, .guess = chain_hues},
	/* red */ {.user = HUES_RED, .kernel = HUES_BLUE, .jit = HUES_GREEN},
	/* green */ {.user = HUES_GREEN, .kernel = HUES_BLUE, .jit = HUES_YELLOW},
	/* blue */ {.user = HUES_BLUE, .kernel = HUES_PURPLE, .jit = HUES_GREEN},
	/* aqua */ {.user = HUES_AQUA, .kernel = HUES_PURPLE, .jit = HUES_GREEN},
	/* yellow */ {.user = HUES_YELLOW, .kernel = HUES_BLUE, .jit = HUES_GREEN},
	/* purple */ {.user = HUES_PURPLE, .kernel = HUES_BLUE, .jit = HUES_GREEN},
	/* orange */ {.user = HUES_ORANGE, .kernel = HUES_BLUE, .jit = HUES_GREEN},
};

static enum hues hues_of(const struct palette *palette, struct str name, enum frame_kind kind)
{
	if (str_equal(name, STR("-")) || str_equal(name, STR("--")))
		return HUES_GREY;
	if (kind == FRAME_KERNEL || kind == FRAME_JIT)
		return kind == FRAME_KERNEL ? palette->kernel : palette->jit;
	if (kind != FRAME_USER)
		return hues_of_kind(kind);
	return palette->guess ? palette->guess(name) : palette->user;
}

uint32_t palette_colour(int palette, struct str name, struct str module, enum frame_kind kind, bool inlined)
{
	enum hues hues = hues_of(&palettes[palette], name, kind);
	if (palettes[palette].by_module && hues == HUES_WARM && module.len)
		return module_colour(module, name, inlined);
	return hues_colour(hues, name, inlined);
}

uint32_t palette_kind_colour(int palette, enum frame_kind kind)
{
	return hues_middle_colour(hues_of(&palettes[palette], STR(""), kind));
}
