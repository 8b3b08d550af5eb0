/* --help, on standard output. */
#pragma once

#include "base/str.h"
#include "cli/usage/command.h"

#define CAIRN_SUMMARY "a call-graph profiler with whole stacks and inlined frames"

void help_overview(void);
void help_command(const struct command *command);

/* Continues a line that is `indent` columns long, and starts further lines at that column. */
void print_wrapped(struct str text, size_t indent);
