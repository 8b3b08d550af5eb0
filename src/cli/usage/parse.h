/* From a command line to the run of a command. */
#pragma once

#include "cli/usage/command.h"

/* Parses `argv`, whose first word is the command's name, and runs the command. */
struct error *command_run(const struct command *command, int argc, char **argv, int *exit_status);
