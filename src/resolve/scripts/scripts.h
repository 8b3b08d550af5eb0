/*
 * Joins the runtimes to the resolver: finds them in processes, lends them the unwinder, and puts the frames
 * of their scripts among the sites of a stack. A script's frames follow the native frame that runs them, its
 * "host", so the native stack is always there too.
 */
#pragma once

#include "resolve/naming/namer.h"
#include "resolve/processes/processes.h"
#include "resolve/scripts/prober.h"
#include "runtimes/runtimes.h"

/* How the samples of one version of a runtime have fared. */
struct runtime_tally {
	struct runtime_file file;
	uint64_t outcomes[SCRIPT_OUTCOME_COUNT];
};

/* What refers to one profile and its sites. */
struct script_sites {
	id_vec of_frames; /* by script frame; 0 until it has one */
	/* While a stack is unwound and joined, one site stands for a host and the frame that it runs. */
	struct map pairs_by_parts;
	u64_vec parts_of_pairs; /* by site: id_pair(frame, host), or 0 */
	VEC(struct runtime_tally) tallies;
};

struct scripts {
	struct namer *namer;
	struct prober prober;
	bool has_runtimes, was_late;
	struct script_frames frames;
	struct script_sites sites;

	id_vec stack; /* the result of scripts_weave() */
	VEC(struct native_frame) natives;
	woven_vec woven;
};

void scripts_init(struct scripts *scripts, struct namer *namer);
void scripts_deinit(struct scripts *scripts);
/* For when the sites and the profile start anew. */
void scripts_forget_sites(struct scripts *scripts);

/* Looks for a runtime in what a live process has just mapped at `address`. True if it found a new one. */
bool scripts_map(struct scripts *scripts, struct process *process, uint64_t address);

/* For a process with runtimes, these come in this order for each sample. */
void scripts_begin_sample(struct process *process, int32_t tid, int64_t time);
bool scripts_claim(const struct process *process, uint64_t address);
enum step_result scripts_step(struct scripts *scripts, const struct process *process,
			      struct runtime_step *step);
/* Leaves the unwinder's sites, with the script's among them, in `scripts->stack`. `sample` is filled but for
 * its frames. `outer` is a number of outermost sites, and becomes the number that they have grown to. */
enum script_outcome scripts_weave(struct scripts *scripts, const struct process *process,
				  const struct unwinder *unwinder, struct native_stack sample,
				  uint32_t *outer);

/* Says which runtimes' frames are missing, and why. */
void scripts_warn(const struct scripts *scripts);
