#include "cli/usage/parse.h"

#include <getopt.h>

#include "base/privilege.h"
#include "cli/common/profiles.h"
#include "cli/usage/habits.h"
#include "cli/usage/help.h"
#include "profile/near_names.h"

enum { FIRST_LONG_CODE = 256 };

/* An option of one run: its row and where its value goes, or else a habit. */
struct binding {
	const char *name;
	char letter;
	bool takes_value;
	const struct option_row *row;
	void *value;
	const struct habit *habit;
};

struct parser {
	const struct command *command;
	void *settings;
	struct profile_options shared;
	VEC(struct binding) bindings;
	VEC(struct option) long_options;
	struct strbuf letters;
	name_vec inputs; /* of -i */
	bool avoids_pager;
	struct arena texts;
};

static const struct binding *find_binding(const struct parser *parser, struct str name, char letter)
{
	vec_foreach (binding, &parser->bindings)
		if ((name.len && str_equal(name, str_from(binding->name))) ||
		    (letter && letter == binding->letter))
			return binding;
	return NULL;
}

/* A name or letter that is taken stays with its first owner. */
static void add_binding(struct parser *parser, struct binding binding)
{
	if (find_binding(parser, str_from(binding.name), 0))
		binding.name = NULL;
	if (find_binding(parser, STR(""), binding.letter))
		binding.letter = 0;
	int code = FIRST_LONG_CODE + (int)vec_push(&parser->bindings, binding);
	if (binding.name)
		vec_push(&parser->long_options,
			 (struct option){binding.name, binding.takes_value ? required_argument : no_argument,
					 NULL, code});
	if (binding.letter)
		strbuf_printf(&parser->letters, "%c%s", binding.letter, binding.takes_value ? ":" : "");
}

static void parser_init(struct parser *parser, const struct command *command)
{
	*parser = (struct parser){.command = command, .settings = xcalloc(1, command->settings_size + 1)};
	if (command->defaults)
		memcpy(parser->settings, command->defaults, command->settings_size);
	strbuf_printf(&parser->letters, "%s:h", command->takes_command ? "+" : "");
	struct option_group groups[MOST_OPTION_GROUPS];
	for (size_t i = 0, count = command_option_groups(command, groups); i < count; i++) {
		char *base = groups[i].is_shared ? (void *)&parser->shared : parser->settings;
		for (const struct option_row *row = groups[i].rows; row->name; row++)
			add_binding(parser, (struct binding){row->name, row->letter, row->argument, row,
							     base + row->offset, NULL});
	}
	for (const struct habit *habit = habits; habit->commands; habit++)
		if (habit->kind != HABIT_ADVISED && habit_applies(habit, command->name))
			add_binding(parser, (struct binding){habit->name, habit->letter, habit->takes_value,
							     .habit = habit});
	vec_push(&parser->long_options, (struct option){"help", no_argument, NULL, 'h'});
	vec_push(&parser->long_options, (struct option){0});
}

static void parser_deinit(struct parser *parser)
{
	vec_foreach (binding, &parser->bindings)
		if (binding->row &&
		    (binding->row->type == OPTION_LIST || binding->row->type == OPTION_QUALIFIER))
			vec_deinit((name_vec *)binding->value);
	vec_deinit(&parser->bindings);
	vec_deinit(&parser->long_options);
	strbuf_deinit(&parser->letters);
	vec_deinit(&parser->inputs);
	arena_deinit(&parser->texts);
	free(parser->settings);
}

/* perf may mean something else by that name or letter. */
static struct error *advise(const struct parser *parser, struct str name, char letter, struct error *err)
{
	const char *advice = err ? habit_advice(parser->command->name, name, letter) : NULL;
	if (!advice)
		return err;
	AUTO(error_destroy) struct error *plain = err;
	return error_usage("%s; %s", plain->message, advice);
}

static bool command_has_option(const struct command *command, struct str name)
{
	struct option_group groups[MOST_OPTION_GROUPS];
	for (size_t i = 0, count = command_option_groups(command, groups); i < count; i++)
		for (const struct option_row *row = groups[i].rows; row->name; row++)
			if (str_equal(name, str_from(row->name)))
				return true;
	return false;
}

/* getopt accepts abbreviations, but a script that used one would break when a later release adds an option.
 * So they come here too. */
static struct error *refuse_name(struct parser *parser, struct str name)
{
	const char *advice = habit_advice(parser->command->name, name, 0);
	if (advice)
		return error_usage("unknown option '--%.*s'; %s", STR_ARG(name), advice);
	AUTO(free) char *typed = xasprintf("--%.*s", STR_ARG(name));
	for (const struct command *const *other = commands; *other; other++)
		if (command_has_option(*other, name))
			return error_usage("unknown option '%s'; it belongs to 'cairn %s'", typed,
					   (*other)->name);
	struct near_names near = {.wanted = str_from(typed)};
	vec_foreach (binding, &parser->bindings) {
		AUTO(free) char *spelling = binding->row ? xasprintf("--%s", binding->name) : NULL;
		if (spelling)
			near_names_offer(&near, str_from(arena_copy(&parser->texts, str_from(spelling))));
	}
	near.count = MIN(near.count, 1);
	SCOPED(strbuf_deinit) struct strbuf question = {0};
	near_names_add_question(&question, &near);
	return error_usage("unknown option '%s'%s", typed, strbuf_cstr(&question));
}

static struct error *store_qualifier(const struct binding *binding, const struct binding *list,
				     const char *text)
{
	name_vec *qualifiers = binding->value;
	size_t count = ((const name_vec *)list->value)->len;
	if (qualifiers->len == count)
		return error_usage("each --%s goes after the --%s that it is for", binding->row->name,
				   list->row->name);
	vec_resize(qualifiers, count, 0);
	vec_last(qualifiers) = text;
	return NULL;
}

static struct error *store(struct parser *parser, const struct binding *binding, const char *text)
{
	if (binding->row->type == OPTION_QUALIFIER)
		return store_qualifier(binding, binding - 1, text);
	return advise(parser, str_from(binding->name), binding->letter,
		      option_store(binding->row, text, binding->value, &parser->shared.view));
}

static struct error *follow_habit(struct parser *parser, const struct habit *habit, const char *text)
{
	parser->avoids_pager |= habit->kind == HABIT_NO_PAGER;
	if (habit->kind == HABIT_INPUT)
		vec_push(&parser->inputs, text);
	if (habit->kind != HABIT_ALIAS)
		return NULL;
	struct str value = str_from(habit->text), name = str_split(&value, '=');
	bool extends = str_strip_prefix(&value, STR("%s"));
	AUTO(free)
	char *filled = xasprintf("%s%.*s", text && (extends || !value.len) ? text : "", STR_ARG(value));
	const struct binding *own = find_binding(parser, name, 0);
	return own ? store(parser, own, arena_copy(&parser->texts, str_from(filled)))
		   : refuse_name(parser, name);
}

/* An option that takes "FILE..." also takes the words that follow, so that a wildcard can give them. */
static struct error *store_further(struct parser *parser, const struct binding *binding, char **argv)
{
	bool takes_several = str_ends_with(str_from(binding->row->argument), STR("..."));
	while (takes_several && argv[optind] && argv[optind][0] != '-')
		TRY(store(parser, binding, argv[optind++]));
	return NULL;
}

static struct str name_in(const char *word)
{
	struct str rest = str_skip(str_from(word), 2);
	return str_split(&rest, '=');
}

static struct error *explain_failure(struct parser *parser, int code, const char *word)
{
	char letter = (char)(optopt < FIRST_LONG_CODE ? optopt : 0);
	if (!letter && !find_binding(parser, name_in(word), 0))
		return refuse_name(parser, name_in(word));
	if (code == ':')
		return advise(parser, STR(""), letter, error_usage("'%s' needs a value", word));
	if (letter)
		return advise(parser, STR(""), letter, error_usage("unknown option '-%c'", letter));
	return error_usage("'%s' takes no value", word);
}

static struct error *apply_option(struct parser *parser, int code, char **argv)
{
	if (code == ':' || code == '?')
		return explain_failure(parser, code, argv[optind - 1]);
	const struct binding *binding = code >= FIRST_LONG_CODE
						? &parser->bindings.data[code - FIRST_LONG_CODE]
						: find_binding(parser, STR(""), (char)code);
	struct str typed =
		name_in(argv[optind - (binding->takes_value && optarg == argv[optind - 1] ? 2 : 1)]);
	if (code >= FIRST_LONG_CODE && !str_equal(typed, str_from(binding->name)))
		return refuse_name(parser, typed);
	if (binding->habit)
		return follow_habit(parser, binding->habit, binding->takes_value ? optarg : NULL);
	TRY(store(parser, binding, optarg));
	return store_further(parser, binding, argv);
}

struct error *command_run(const struct command *command, int argc, char **argv, int *exit_status)
{
	SCOPED(parser_deinit) struct parser parser;
	parser_init(&parser, command);
	const char *letters = strbuf_cstr(&parser.letters);
	for (int code; (code = getopt_long(argc, argv, letters, parser.long_options.data, NULL)) != -1;) {
		if (code == 'h') {
			help_command(command);
			return NULL;
		}
		TRY(apply_option(&parser, code, argv));
	}
	AUTO_VEC name_vec arguments = {0};
	vec_append(&arguments, argv + optind, (size_t)(argc - optind));
	vec_append(&arguments, parser.inputs.data, parser.inputs.len);
	vec_push(&arguments, NULL);
	struct invocation invocation = {
		.settings = parser.settings,
		.shared = &parser.shared,
		.arguments = arguments.data,
		.argument_count = arguments.len - 1,
		.avoids_pager = parser.avoids_pager,
	};
	if (!command->may_record)
		TRY(privilege_give_up());
	TRY(command->run(&invocation));
	*exit_status = invocation.exit_status;
	return NULL;
}
