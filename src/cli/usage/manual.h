/* Manual pages in roff, made from the tables of commands and options. */
#pragma once

#include <stdio.h>

#include "cli/usage/command.h"

void manual_write_overview(FILE *out);
void manual_write_command(const struct command *command, FILE *out);
