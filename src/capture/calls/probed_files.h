/*
 * The files that a recording with --calls has looked at, and their probes.
 *
 * A program and its private libraries are probed in every process that maps them, so that a child's first
 * call counts. The system's libraries are mapped by everything, so they are probed in the target's processes
 * alone.
 */
#pragma once

#include "capture/calls/probe_plan.h"
#include "capture/calls/uprobes.h"
#include "capture/stream/recording.h"

struct probed_files {
	struct recording *recording;
	struct probe_search search;
	struct uprobes uprobes;
	VEC(struct probed_file {
		struct binary *binary; /* NULL if it has no probes */
		struct map probes;
		dev_t device;
		ino_t inode;
		bool is_installed;
	}) each;
	struct strset mappings; /* that have been looked at */
	struct map processes;	/* which have the probes of the system's libraries */
	bool has_late_processes;
	struct map site_index;
	VEC(struct return_site {
		int64_t probed_since; /* INT64_MAX if it cannot be */
		bool follows_direct_call;
	}) sites;
};

/* Probes what the target has loaded or is about to. Set the programs of `uprobes` first. */
struct error *probed_files_open(struct probed_files *files, struct recording *recording);
void probed_files_deinit(struct probed_files *files);

/* Probes a file that has turned up since, with a warning, as calls may have been missed. */
void probed_files_add_mapping(struct probed_files *files, const struct mapping_event *mapping);
void probed_files_add_child(struct probed_files *files, int32_t pid);
/* Sees to it that a return address has a probe. `image` tells the programs that a process runs apart. */
struct return_site probed_files_add_site(struct probed_files *files, int32_t pid, uint32_t image,
					 uint64_t address);
