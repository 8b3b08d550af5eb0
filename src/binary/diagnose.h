/* What a binary offers a profiler, and how to get what it lacks. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "binary/binary.h"

struct finding {
	const char *subject; /* "unwind tables", "symbols", "inline information" and so on */
	bool is_good;
	const char *detail;
	const char *remedy; /* "" if there is nothing to do; it may have several lines */
};

/* Zero-initialized is empty. The strings come from the file: make them printable before showing them. */
struct diagnosis {
	VEC(struct finding) findings;
	struct arena arena;
};

/* What later stages have to say about the unwinding of a binary that has an image. */
typedef void code_examiner(struct binary *binary, struct diagnosis *diagnosis);

/* Fails if `path` is not a readable ELF file. */
struct error *diagnose_binary(const struct search_paths *paths, const char *path, code_examiner *examine_code,
			      struct diagnosis *diagnosis);
void diagnosis_deinit(struct diagnosis *diagnosis);
