#include "cli/usage/parse.h"

#include <getopt.h>
#include <math.h>

#include "base/privilege.h"
#include "cli/common/profiles.h"
#include "cli/usage/help.h"

enum { FIRST_LONG_CODE = 256 };

/* An option of one run: its row, and where its value goes. */
struct binding {
	const struct option_row *row;
	void *value;
};

struct parser {
	void *settings;
	struct profile_options shared;
	VEC(struct binding) bindings;
	VEC(struct option) long_options;
	struct strbuf letters;
};

static void bind_option(struct parser *parser, const struct option_row *row, char *base)
{
	int code =
		FIRST_LONG_CODE + (int)vec_push(&parser->bindings, (struct binding){row, base + row->offset});
	vec_push(&parser->long_options,
		 (struct option){row->name, row->argument ? required_argument : no_argument, NULL, code});
	if (row->letter)
		strbuf_printf(&parser->letters, "%c%s", row->letter, row->argument ? ":" : "");
}

static void parser_init(struct parser *parser, const struct command *command)
{
	*parser = (struct parser){.settings = xcalloc(1, command->settings_size + 1)};
	if (command->defaults)
		memcpy(parser->settings, command->defaults, command->settings_size);
	strbuf_printf(&parser->letters, "%s:h", command->takes_command ? "+" : "");
	struct option_group groups[MOST_OPTION_GROUPS];
	for (size_t i = 0, count = command_option_groups(command, groups); i < count; i++)
		for (const struct option_row *row = groups[i].rows; row->name; row++)
			bind_option(parser, row,
				    groups[i].is_shared ? (void *)&parser->shared : parser->settings);
	vec_push(&parser->long_options, (struct option){"help", no_argument, NULL, 'h'});
	vec_push(&parser->long_options, (struct option){0});
}

static void parser_deinit(struct parser *parser)
{
	vec_foreach (binding, &parser->bindings)
		if (binding->row->type == OPTION_LIST || binding->row->type == OPTION_QUALIFIER)
			vec_deinit((name_vec *)binding->value);
	vec_deinit(&parser->bindings);
	vec_deinit(&parser->long_options);
	strbuf_deinit(&parser->letters);
	free(parser->settings);
}

static struct error *store_choice(const struct option_row *row, const char *text, int *choice)
{
	struct str words = str_from(row->argument);
	for (*choice = 0; words.len; ++*choice)
		if (str_equal(str_split(&words, '|'), str_from(text)))
			return NULL;
	return error_usage("--%s takes %s, not '%s'", row->name, row->argument, text);
}

static struct error *store_grouping(const struct option_row *row, const char *text, int *choice,
				    struct view_options *view)
{
	struct str name = str_from(text);
	view->by_label = str_strip_prefix(&name, STR("label:")) && name.len ? name.ptr : NULL;
	return store_choice(row, view->by_label ? "label:NAME" : text, choice);
}

static struct error *store_number(const struct option_row *row, const char *text, double *number)
{
	char *end;
	*number = strtod(text, &end);
	if (end == text || (*end && strcmp(end, "%") != 0) || !isfinite(*number) || *number < 0)
		return error_usage("--%s takes a number that is not negative, not '%s'", row->name, text);
	return NULL;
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
	switch (binding->row->type) {
	case OPTION_FLAG:
		*(bool *)binding->value = true;
		break;
	case OPTION_TEXT:
		*(const char **)binding->value = text;
		break;
	case OPTION_LIST:
		vec_push((name_vec *)binding->value, text);
		break;
	case OPTION_QUALIFIER:
		return store_qualifier(binding, binding - 1, text);
	case OPTION_COUNT:
		if (!str_to_u64(str_from(text), binding->value) || !*(uint64_t *)binding->value)
			return error_usage("--%s takes a whole number above 0, not '%s'", binding->row->name,
					   text);
		break;
	case OPTION_WHOLE:
		if (!str_to_u64(str_from(text), binding->value))
			return error_usage("--%s takes a whole number, not '%s'", binding->row->name, text);
		break;
	case OPTION_NUMBER:
		return store_number(binding->row, text, binding->value);
	case OPTION_CHOICE:
		return store_choice(binding->row, text, binding->value);
	case OPTION_GROUPING:
		return store_grouping(binding->row, text, binding->value, &parser->shared.view);
	}
	return NULL;
}

/* getopt accepts abbreviations, but a script that used one would break when a later release adds an option.
 */
static struct error *refuse_abbreviation(const struct option_row *row, char **argv)
{
	struct str typed = str_from(argv[optind - (row->argument && optarg == argv[optind - 1] ? 2 : 1)]);
	typed = str_skip(str_split(&typed, '='), 2);
	if (str_equal(typed, str_from(row->name)))
		return NULL;
	return error_usage("unknown option '--%.*s'; did you mean '--%s'?", STR_ARG(typed), row->name);
}

/* An option that takes "FILE..." also takes the words that follow, so that a wildcard can give them. */
static struct error *store_further(struct parser *parser, const struct binding *binding, char **argv)
{
	bool takes_several = str_ends_with(str_from(binding->row->argument), STR("..."));
	while (takes_several && argv[optind] && argv[optind][0] != '-')
		TRY(store(parser, binding, argv[optind++]));
	return NULL;
}

static struct error *apply_option(struct parser *parser, int code, char **argv)
{
	if (code == ':')
		return error_usage("'%s' needs a value", argv[optind - 1]);
	for (size_t i = 0; i < parser->bindings.len; i++) {
		const struct binding *binding = &parser->bindings.data[i];
		if (code == FIRST_LONG_CODE + (int)i)
			TRY(refuse_abbreviation(binding->row, argv));
		else if (code != binding->row->letter)
			continue;
		TRY(store(parser, binding, optarg));
		return store_further(parser, binding, argv);
	}
	if (optopt && optopt < FIRST_LONG_CODE)
		return error_usage("unknown option '-%c'", optopt);
	return error_usage(optopt ? "'%s' takes no value" : "unknown option '%s'", argv[optind - 1]);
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
	struct invocation invocation = {
		.settings = parser.settings,
		.shared = &parser.shared,
		.arguments = (const char *const *)argv + optind,
		.argument_count = (size_t)(argc - optind),
	};
	if (!command->may_record)
		TRY(privilege_give_up());
	TRY(command->run(&invocation));
	*exit_status = invocation.exit_status;
	return NULL;
}
