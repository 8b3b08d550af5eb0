#include "cli/usage/completion.h"

#include "base/str.h"
#include "cli/usage/command.h"

enum value_kind { NO_VALUE, ANY_VALUE, FILE_VALUE, FOLDER_VALUE, WORD_VALUE };

static enum value_kind value_kind(const struct option_row *row)
{
	const char *argument = row->argument;
	if (!argument)
		return NO_VALUE;
	if (strchr(argument, '|') && argument[0] >= 'a' && argument[0] <= 'z')
		return WORD_VALUE;
	return strstr(argument, "FILE") || strstr(argument, "OUT") ? FILE_VALUE
	       : strstr(argument, "DIR")			   ? FOLDER_VALUE
								   : ANY_VALUE;
}

static void put_words(FILE *out, const char *choices)
{
	for (; choices && *choices; choices++)
		fputc(*choices == '|' ? ' ' : *choices, out);
}

/* The first sentence, less what any of the shells would read as syntax inside single quotes. */
static void put_description(FILE *out, const char *text)
{
	for (; *text && !(text[0] == '.' && (text[1] == ' ' || !text[1])); text++)
		if (!strchr("'\\[]:", *text))
			fputc(*text, out);
}

typedef void command_writer(FILE *out, const struct command *command);
typedef void option_writer(FILE *out, const struct command *command, const struct option_row *row);

static void put_commands(FILE *out, command_writer *put)
{
	for (const struct command *const *command = commands; *command; command++)
		if (!(*command)->hidden)
			put(out, *command);
}

static void put_options(FILE *out, const struct command *command, option_writer *put)
{
	static const struct option_row help = {
		.name = "help", .letter = 'h', .help = "Describe the command."};
	struct option_group groups[MOST_OPTION_GROUPS];
	for (size_t i = 0, count = command_option_groups(command, groups); i < count; i++)
		for (const struct option_row *row = groups[i].rows; row->name; row++)
			put(out, command, row);
	put(out, command, &help);
}

static void put_bash_name(FILE *out, const struct command *command)
{
	fprintf(out, " %s", command->name);
}

static void put_bash_flag(FILE *out, const struct command *command, const struct option_row *row)
{
	(void)command;
	fprintf(out, " --%s", row->name);
}

static void put_bash_value(FILE *out, const struct command *command, const struct option_row *row)
{
	enum value_kind kind = value_kind(row);
	if (kind == NO_VALUE)
		return;
	fprintf(out, "\t%s:--%s", command->name, row->name);
	if (row->letter)
		fprintf(out, " | %s:-%c", command->name, row->letter);
	fputs(") words='", out);
	put_words(out, kind == WORD_VALUE ? row->argument : NULL);
	fputs("' ;;\n", out);
}

static void put_bash_command(FILE *out, const struct command *command)
{
	put_options(out, command, put_bash_value);
	fprintf(out, "\t%s:*) [[ $2 == -* ]] && words='", command->name);
	put_options(out, command, put_bash_flag);
	fputs("' ;;\n", out);
}

void completion_write_bash(FILE *out)
{
	fputs("_cairn() {\n\tlocal words=\n\tcase ${COMP_WORDS[1]}:$3 in\n", out);
	put_commands(out, put_bash_command);
	fputs("\tesac\n\t((COMP_CWORD == 1)) && words='--help --version", out);
	put_commands(out, put_bash_name);
	fputs("'\n\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
	      "complete -o default -F _cairn cairn\n",
	      out);
}

static void put_zsh_spelling(FILE *out, const char *spelling, const struct option_row *row)
{
	static const char *const actions[] = {[NO_VALUE] = "",
					      [ANY_VALUE] = ":value: ",
					      [FILE_VALUE] = ":file:_files",
					      [FOLDER_VALUE] = ":folder:_files -/",
					      [WORD_VALUE] = ":choice:("};
	enum value_kind kind = value_kind(row);
	fprintf(out, "\t\t'%s%s[", row->type == OPTION_LIST || row->type == OPTION_QUALIFIER ? "*" : "",
		spelling);
	put_description(out, row->help);
	fprintf(out, "]%s", actions[kind]);
	put_words(out, kind == WORD_VALUE ? row->argument : NULL);
	fputs(kind == WORD_VALUE ? ")' \\\n" : "' \\\n", out);
}

static void put_zsh_option(FILE *out, const struct command *command, const struct option_row *row)
{
	(void)command;
	AUTO(free) char *spelling = xasprintf("--%s", row->name);
	put_zsh_spelling(out, spelling, row);
	if (row->letter)
		put_zsh_spelling(out, (char[]){'-', row->letter, '\0'}, row);
}

static void put_zsh_command(FILE *out, const struct command *command)
{
	fprintf(out, "%s)\n\t_arguments -S \\\n", command->name);
	put_options(out, command, put_zsh_option);
	fprintf(out, "\t\t'%s' ;;\n", command->takes_command ? "*::command:_normal" : "*:file:_files");
}

static void put_zsh_name(FILE *out, const struct command *command)
{
	fprintf(out, "\t'%s:", command->name);
	put_description(out, command->summary);
	fputs("'\n", out);
}

void completion_write_zsh(FILE *out)
{
	fputs("#compdef cairn\nlocal -a names=(\n", out);
	put_commands(out, put_zsh_name);
	fputs(")\nif ((CURRENT == 2)); then\n\t_describe command names\n\treturn\nfi\n"
	      "shift words\n((CURRENT--))\ncase $words[1] in\n",
	      out);
	put_commands(out, put_zsh_command);
	fputs("esac\n", out);
}

static void put_fish_option(FILE *out, const struct command *command, const struct option_row *row)
{
	static const char *const actions[] = {[NO_VALUE] = "",
					      [ANY_VALUE] = " -x",
					      [FILE_VALUE] = " -rF",
					      [FOLDER_VALUE] = " -xa '(__fish_complete_directories)'",
					      [WORD_VALUE] = " -xa '"};
	enum value_kind kind = value_kind(row);
	fprintf(out, "complete -c cairn -n '__fish_seen_subcommand_from %s' -l %s", command->name, row->name);
	if (row->letter)
		fprintf(out, " -s %c", row->letter);
	fputs(actions[kind], out);
	put_words(out, kind == WORD_VALUE ? row->argument : NULL);
	fputs(kind == WORD_VALUE ? "' -d '" : " -d '", out);
	put_description(out, row->help);
	fputs("'\n", out);
}

static void put_fish_command(FILE *out, const struct command *command)
{
	fprintf(out, "complete -c cairn -f -n __fish_use_subcommand -a %s -d '", command->name);
	put_description(out, command->summary);
	fputs("'\n", out);
	put_options(out, command, put_fish_option);
}

void completion_write_fish(FILE *out)
{
	put_commands(out, put_fish_command);
}
