/* Shell completion scripts, made from the tables of commands and options. */
#pragma once

#include <stdio.h>

void completion_write_bash(FILE *out);
void completion_write_zsh(FILE *out);
void completion_write_fish(FILE *out);
