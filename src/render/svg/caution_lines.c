#include "render/svg/caution_lines.h"

#include <inttypes.h>

#include "base/text.h"
#include "render/caution.h"

enum { LINE_HEIGHT = 16, LETTER_WIDTH = 7 };

static struct str take_line(struct str *text, size_t columns)
{
	const char *space = text->len > columns ? str_find_last_char(str_head(*text, columns), ' ') : NULL;
	struct str line = space ? str_between(text->ptr, space + 1) : str_head(*text, columns);
	*text = str_skip(*text, line.len);
	return line;
}

uint64_t caution_lines_add(struct strbuf *svg, const struct view *view, uint64_t width, uint64_t margin,
			   uint64_t top)
{
	SCOPED(caution_deinit) struct caution caution;
	caution_init(&caution, view);
	if (!caution.gap.len && !caution.faults.len)
		return 0;
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	strbuf_add(&text, STR("Caution: "));
	caution_add_gap(&text, &caution);
	strbuf_add(&text, caution.gap.len && caution.faults.len ? STR(" Also, ") : STR(""));
	strbuf_add(&text, strbuf_str(&caution.faults));
	uint64_t height = 0;
	strbuf_add(svg, STR("<text id=\"caution\" font-size=\"12\" fill=\"#a14b00\">"));
	for (struct str rest = strbuf_str(&text); rest.len; height += LINE_HEIGHT) {
		strbuf_printf(svg, "<tspan x=\"%" PRIu64 "\" y=\"%" PRIu64 "\">", margin,
			      top + height + LINE_HEIGHT / 2);
		text_add_xml(svg, take_line(&rest, (width - 2 * margin) / LETTER_WIDTH));
		strbuf_add(svg, STR("</tspan>"));
	}
	strbuf_add(svg, STR("</text>\n"));
	return height;
}
