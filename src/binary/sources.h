/* The symbol sources for what compilers, the kernel and JIT compilers write down. */
#pragma once

#include "binary/names/symbol_source.h"

extern const struct symbol_source go_source, elf_source, kallsyms_source, jitdump_source, perf_map_source;
