/* A small x86-64 library whose unwind tables and code are spelled out as data. It has no symbols. */
#pragma once

#include <dwarf.h>

#include "base/strbuf.h"

/* As lld lays a file out: the code starts within a page, at an address that differs from its offset. */
enum { FIXTURE_CODE = 0x1100, FIXTURE_CODE_OFFSET = 0x100, FIXTURE_CODE_SIZE = 0xf00 };

#define BYTES(...) \
	((struct str){(const char *)(const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})})
#define WORDS(...) \
	((struct str){(const char *)(const uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__})})

/* It starts as a function does: the CFA is %rsp + 8, with the return address under it. */
struct fixture_function {
	uint64_t start, size; /* size 0: it has code but no rules */
	struct str rules;     /* DW_CFA instructions; offsets count -8 bytes each */
	struct str code;
	bool is_signal_frame;
};

struct fixture {
	const struct fixture_function *functions;
	size_t count;
	uint64_t entry;
};

/* Into an empty buffer. */
void fixture_add_file(struct strbuf *out, struct fixture fixture);
/* Writes it to a new file and gives the path. The caller removes the one and frees the other. */
char *fixture_write(struct fixture fixture);
