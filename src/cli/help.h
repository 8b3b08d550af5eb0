/* --help, on standard output. */
#pragma once

#include "cli/command.h"

#define CAIRN_SUMMARY "a call-graph profiler with whole stacks and inlined frames"

void help_overview(void);
void help_command(const struct command *command);
