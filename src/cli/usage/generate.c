/* The build runs this hidden command to make what `make install` puts under share/. */
#include "base/output.h"
#include "cli/usage/completion.h"
#include "cli/usage/manual.h"

static struct error *open_in(struct output *output, const char *folder, const char *name, const char *suffix)
{
	AUTO(free) char *path = xasprintf("%s/%s%s", folder, name, suffix);
	return output_init(output, path);
}

static struct error *run(struct invocation *invocation)
{
	static const struct {
		const char *name;
		void (*write)(FILE *out);
	} files[] = {{"cairn.1", manual_write_overview},
		     {"cairn.bash", completion_write_bash},
		     {"_cairn", completion_write_zsh},
		     {"cairn.fish", completion_write_fish}};
	if (invocation->argument_count != 1)
		return error_usage("name one folder");
	const char *folder = invocation->arguments[0];
	for (size_t i = 0; i < ARRAY_LEN(files); i++) {
		SCOPED(output_deinit) struct output output;
		TRY(open_in(&output, folder, files[i].name, ""));
		files[i].write(output.file);
		TRY(output_commit(&output));
	}
	for (const struct command *const *command = commands; *command; command++) {
		if ((*command)->hidden)
			continue;
		AUTO(free) char *page = xasprintf("cairn-%s", (*command)->name);
		SCOPED(output_deinit) struct output output;
		TRY(open_in(&output, folder, page, ".1"));
		manual_write_command(*command, output.file);
		TRY(output_commit(&output));
	}
	return NULL;
}

const struct command generate_command = {
	.name = "generate",
	.summary = "write the manual pages and completion scripts",
	.arguments = "DIR",
	.description = "Writes the manual pages, and completion for bash, zsh and fish, into a folder.",
	.hidden = true,
	.run = run,
};
