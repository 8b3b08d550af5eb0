#include <locale.h>
#include <sys/param.h>

#include "base/output.h"
#include "base/privilege.h"
#include "cli/messages.h"
#include "cli/usage/habits.h"
#include "cli/usage/help.h"
#include "cli/usage/parse.h"
#include "profile/near_names.h"

enum { EXIT_USAGE = 2 };

extern const struct command record_command, report_command, flame_command, view_command, top_command,
	diff_command, annotate_command, convert_command, push_command, info_command, script_command,
	list_command, doctor_command, generate_command;

const struct command *const commands[] = {
	&record_command, &report_command,   &flame_command,  &view_command,	&top_command,
	&diff_command,	 &annotate_command, &script_command, &convert_command,	&push_command,
	&info_command,	 &list_command,	    &doctor_command, &generate_command, NULL,
};

static void exit_out_of_memory(void)
{
	fputs("cairn: out of memory\n", stderr);
	_exit(EXIT_FAILURE);
}

static struct error *refuse_command(const char *name)
{
	const char *advice = habit_command_advice(name);
	if (advice)
		return error_usage("unknown command '%s'; %s", name, advice);
	struct near_names near = {.wanted = str_from(name)};
	for (const struct command *const *command = commands; *command; command++)
		if (!(*command)->hidden)
			near_names_offer(&near, str_from((*command)->name));
	SCOPED(strbuf_deinit) struct strbuf question = {0};
	near.count = MIN(near.count, 1);
	near_names_add_question(&question, &near);
	if (!question.len && access(name, F_OK) == 0)
		strbuf_printf(&question, "; did you mean 'cairn %s %s'?",
			      access(name, X_OK) == 0 ? "record --" : "report", name);
	return error_usage("unknown %s '%s'%s", name[0] == '-' ? "option" : "command", name,
			   strbuf_cstr(&question));
}

static struct error *find_command(const char *name, const struct command **result)
{
	for (const struct command *const *command = commands; *command; command++) {
		if (strcmp((*command)->name, name) == 0) {
			*result = *command;
			return NULL;
		}
	}
	return refuse_command(name);
}

static struct error *dispatch(int argc, char **argv, const struct command **command, int *exit_status)
{
	if (argc < 2)
		return error_usage("a command is needed, such as 'cairn record -- ./program'");
	if (strcmp(argv[1], "--version") == 0) {
		puts("cairn " CAIRN_VERSION);
		return NULL;
	}
	if (strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0 && strcmp(argv[1], "help") != 0) {
		TRY(find_command(argv[1], command));
		return command_run(*command, argc - 1, argv + 1, exit_status);
	}
	if (argc > 2)
		TRY(find_command(argv[2], command));
	if (*command)
		help_command(*command);
	else
		help_overview();
	return NULL;
}

int main(int argc, char **argv)
{
	alloc_set_failure_handler(exit_out_of_memory);
	privilege_lower();
	setlocale(LC_CTYPE, "");
	const struct command *command = NULL;
	int exit_status = EXIT_SUCCESS;
	AUTO(error_destroy) struct error *err = dispatch(argc, argv, &command, &exit_status);
	if (!err)
		err = output_commit(&(struct output){.file = stdout});
	if (!err)
		return exit_status;
	say("%s", err->message);
	if (!err->is_usage)
		return EXIT_FAILURE;
	fprintf(stderr, "Try 'cairn %s%s--help'.\n", command ? command->name : "", command ? " " : "");
	return EXIT_USAGE;
}
