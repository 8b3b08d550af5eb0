#include "render/report/costs/command_fit.h"

#include "base/text.h"

#define GAP "…"

/* Keeps the first `options` options. */
static void add_shortened(struct strbuf *out, struct str command, size_t options, bool keeps_folders)
{
	strbuf_add(out, str_basename(str_next_word(&command)));
	for (struct str word; (word = str_next_word(&command)).len;) {
		if (word.ptr[0] == '-' && !options) {
			strbuf_add(out, str_ends_with(strbuf_str(out), STR(GAP)) ? STR("") : STR(" " GAP));
			continue;
		}
		options -= word.ptr[0] == '-';
		struct str kept = keeps_folders ? word : str_basename(word);
		strbuf_printf(out, " %s%.*s", kept.len < word.len ? GAP "/" : "", STR_ARG(kept));
	}
}

static bool fits(struct strbuf *text, struct str command, size_t options, bool keeps_folders, size_t columns)
{
	text->len = 0;
	add_shortened(text, command, options, keeps_folders);
	return text_width(strbuf_str(text)) <= columns;
}

void command_add_fitted(struct strbuf *out, struct str command, size_t columns)
{
	if (text_width(command) <= columns) {
		strbuf_add(out, command);
		return;
	}
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	size_t too_many = PARTITION_POINT(options, columns, fits(&text, command, options, true, columns));
	bool is_whole = fits(&text, command, too_many ? too_many - 1 : 0, too_many, columns);
	strbuf_add(out, text_fit(strbuf_str(&text), columns - !is_whole));
	strbuf_add(out, is_whole ? STR("") : STR(GAP));
}
