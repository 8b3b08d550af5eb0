/* What the recorded programs allocate without Cairn seeing it, so that a profile never hides a gap. */
#pragma once

#include "base/map.h"
#include "profile/building/builder.h"

/* Zero-initialized is empty. */
struct blind_spots {
	struct strset probed;	/* the files whose allocator has uprobes; the caller fills it */
	struct strset programs; /* the paths of all that ran */
	struct strset unseen;	/* of those that neither the library nor a probe saw */
	struct map by_pid;
	VEC(struct started_program {
		uint32_t path; /* among `programs`; NO_ID until it is mapped */
		bool is_unseen;
	}) started;
	unsigned runtimes; /* a bit for each that has a heap of its own */
};

void blind_spots_deinit(struct blind_spots *spots);

void blind_spots_exec(struct blind_spots *spots, int32_t pid);
/* Any file of code. The first after an exec is the program. */
void blind_spots_map(struct blind_spots *spots, int32_t pid, struct str path);
/* The library has reported from this process. */
void blind_spots_hello(struct blind_spots *spots, int32_t pid, bool hides_small_objects);
/* A file of a process that was running before. */
void blind_spots_attach(struct blind_spots *spots, struct str path, bool is_program);

/* At the end: a warning for each, with its remedy. */
void blind_spots_warn(struct blind_spots *spots, bool can_probe, struct builder *builder);
