/*
 * Attaches the BPF program to addresses of a file. Each attachment is a descriptor, so the kernel takes the
 * probes out when the recorder ends, however it does.
 */
#pragma once

#include "binary/elf/image.h"

#define EVERY_PROCESS 0
#define ATTACH_MANY_UPROBES 48 /* BPF_TRACE_UPROBE_MULTI, of Linux 6.6 */

struct uprobes {
	int program_for_many, program_for_one; /* the first was loaded for ATTACH_MANY_UPROBES */
	bool at_returns; /* of the functions at the addresses, by the kernel's uretprobes */
	VEC(int) fds;
};

void uprobes_deinit(struct uprobes *uprobes);

/* `probes` has a cookie for each of the image's addresses. They are hit in one process, or in EVERY_PROCESS
 * that maps the file. */
struct error *uprobes_attach(struct uprobes *uprobes, const struct image *image, const struct map *probes,
			     int32_t pid);
