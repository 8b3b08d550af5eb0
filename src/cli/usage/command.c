#include "cli/usage/command.h"

#include "cli/common/profiles.h"

size_t command_option_groups(const struct command *command, struct option_group groups[MOST_OPTION_GROUPS])
{
	size_t count = 0;
	if (command->options)
		groups[count++] = (struct option_group){"Options", command->options, false};
	if (command->reads_profiles) {
		groups[count++] = (struct option_group){"Choosing what to show", view_option_rows, true};
		groups[count++] = (struct option_group){"Reading the input", read_option_rows, true};
	}
	return count;
}
