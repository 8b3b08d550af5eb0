/* The binaries that a command will load, as far as that can be told without running anything. */
#pragma once

#include "base/strset.h"

/* Adds the paths of the program, or of a script's interpreter, and of the libraries that it links. Further
 * words that name a program count too, for commands such as `env A=1 ./server` and `sh -c './server -v'`. */
void command_list_files(const char *const *command, struct strset *paths);
/* Adds one file, with the libraries that it links. False if it is no ELF file. */
bool command_add_file(const char *path, struct strset *paths);
