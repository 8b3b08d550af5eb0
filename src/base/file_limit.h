/* The limit on this process's open files. */
#pragma once

#include <stdint.h>

/* Raises it to the hard limit, or to `wanted` if that is higher and allowed. Gives what holds afterwards. */
uint64_t raise_file_limit(uint64_t wanted);
