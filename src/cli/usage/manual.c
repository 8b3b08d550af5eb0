#include "cli/usage/manual.h"

#include "base/str.h"
#include "cli/usage/help.h"

/* Writes `text` so that roff prints it as it is, and then `after`, which is roff. */
static void put_text(FILE *out, struct str text, const char *after)
{
	static const char *const escapes[256] = {
		['-'] = "\\-", ['\\'] = "\\e", ['\''] = "\\(aq", ['|'] = "|\\:"};
	fputs("\\&", out);
	for (size_t i = 0; i < text.len; i++) {
		unsigned char c = (unsigned char)text.ptr[i];
		const char *escape = escapes[c];
		if (escape)
			fputs(escape, out);
		else
			fputc(c, out);
	}
	fputs(after, out);
}

static void put_heading(FILE *out, const char *page, const char *summary)
{
	fprintf(out,
		".TH %s 1 \"\" \"Cairn " CAIRN_VERSION "\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\n%s \\- ",
		page, page);
	put_text(out, str_from(summary), "\n");
}

static void put_option(FILE *out, const struct option_row *row)
{
	fputs(".TP\n\\fB", out);
	if (row->letter)
		fprintf(out, "\\-%c\\fR, \\fB", row->letter);
	fputs("\\-\\-", out);
	put_text(out, str_from(row->name), "\\fR \\fI");
	put_text(out, str_from(row->argument), "\\fR\n");
	put_text(out, str_from(row->help), "\n");
}

void manual_write_command(const struct command *command, FILE *out)
{
	AUTO(free) char *page = xasprintf("cairn\\-%s", command->name);
	put_heading(out, page, command->summary);
	fprintf(out, ".SH SYNOPSIS\n.B cairn %s\n[OPTION...] ", command->name);
	put_text(out, str_from(command->arguments), "\n.SH DESCRIPTION\n");
	for (struct str rest = str_from(command->description); rest.len;) {
		struct str paragraph = str_split(&rest, '\n');
		put_text(out, paragraph, paragraph.len ? "\n" : "\n.br\n");
	}
	struct option_group groups[MOST_OPTION_GROUPS];
	for (size_t i = 0, count = command_option_groups(command, groups); i < count; i++) {
		fprintf(out, i == 0 ? ".SH OPTIONS\n" : ".SS %s\n", groups[i].title);
		for (const struct option_row *row = groups[i].rows; row->name; row++)
			put_option(out, row);
	}
	fputs(".SH EXAMPLES\n", out);
	for (const struct example *example = command->examples; example->command; example++) {
		fputs(".TP\n\\fB", out);
		put_text(out, str_from(example->command), "\\fR\n");
		put_text(out, str_from(example->purpose), "\n");
	}
	fputs(".SH SEE ALSO\n.BR cairn (1)\n", out);
}

void manual_write_overview(FILE *out)
{
	put_heading(out, "cairn", CAIRN_SUMMARY);
	fputs(".SH SYNOPSIS\n.B cairn\nCOMMAND [OPTION...] [ARGUMENT...]\n"
	      ".SH DESCRIPTION\n"
	      "Cairn records where a program spends its time and who asked for it, without frame pointers, "
	      "and\n"
	      "reads the files of other profilers and tracers.\n"
	      "A FILE is recognized by its content and may be compressed with gzip or zstd;\n"
	      "\\- is standard input, and the default is profile.cairn.\n"
	      "Results go to standard output and messages to standard error.\n"
	      ".SH COMMANDS\n",
	      out);
	for (const struct command *const *command = commands; *command; command++) {
		if ((*command)->hidden)
			continue;
		fprintf(out, ".TP\n.BR cairn\\-%s (1)\n", (*command)->name);
		put_text(out, str_from((*command)->summary), "\n");
	}
	fputs(".SH ENVIRONMENT\n"
	      ".TP\n.B CAIRN_THREADS\nHow many threads to use. Results do not depend on it.\n"
	      ".TP\n.B DEBUGINFOD_URLS\nServers to ask for missing debug files. Without it, Cairn uses no "
	      "network.\n"
	      ".TP\n.B NO_COLOR\nTurns colour off.\n"
	      ".SH EXIT STATUS\n"
	      "0 for success, 1 for a failure and 2 for wrong usage.\n"
	      "When it runs a command, \\fBcairn record\\fR returns that command's status.\n",
	      out);
}
