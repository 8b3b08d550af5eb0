#include "cli/usage/help.h"

#include <stdio.h>

#include "base/strbuf.h"

enum { PAGE_WIDTH = 100, HELP_COLUMN = 28 };

void print_wrapped(struct str text, size_t indent)
{
	size_t column = indent;
	for (struct str word; (word = str_next_word(&text)).len; column += word.len) {
		if (column > indent && column + 1 + word.len > PAGE_WIDTH) {
			printf("\n%*s", (int)indent, "");
			column = indent;
		}
		if (column > indent)
			column += (size_t)printf(" ");
		printf("%.*s", STR_ARG(word));
	}
	putchar('\n');
}

static void print_option(const struct option_row *row)
{
	int column = row->letter ? printf("  -%c, ", row->letter) : printf("      ");
	column += printf("--%s%s%s", row->name, row->argument ? " " : "", row->argument ? row->argument : "");
	if (column + 2 > HELP_COLUMN) {
		putchar('\n');
		column = 0;
	}
	printf("%*s", HELP_COLUMN - column, "");
	print_wrapped(str_from(row->help), HELP_COLUMN);
}

void help_command(const struct command *command)
{
	printf("Usage: cairn %s [OPTION...] %s\n\n", command->name, command->arguments);
	for (struct str rest = str_from(command->description); rest.len;)
		print_wrapped(str_split(&rest, '\n'), 0);
	if (command->examples)
		printf("\nExamples:\n");
	for (const struct example *example = command->examples; example && example->command; example++)
		printf("  %s\n      %s\n", example->command, example->purpose);
	struct option_group groups[MOST_OPTION_GROUPS];
	for (size_t i = 0, count = command_option_groups(command, groups); i < count; i++) {
		printf("\n%s:\n", groups[i].title);
		for (const struct option_row *row = groups[i].rows; row->name; row++)
			print_option(row);
	}
}

void help_overview(void)
{
	printf("Cairn is " CAIRN_SUMMARY
	       ".\n\nUsage: cairn COMMAND [OPTION...] [ARGUMENT...]\n\nCommands:\n");
	for (const struct command *const *command = commands; *command; command++)
		if (!(*command)->hidden)
			printf("  %-10s%s\n", (*command)->name, (*command)->summary);
	printf("\nTo start:\n  cairn record -- ./program\n  cairn report\n  cairn view\n\n"
	       "'cairn COMMAND --help' describes a command, and 'cairn --version' gives the version.\n");
}
