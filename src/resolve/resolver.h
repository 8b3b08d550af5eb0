/*
 * Raw samples in, profile stacks out. Live capture, perf.data, pmclog, CTF and pprof all come through here.
 *
 * The caller reports what happened to processes and their mappings in order of time, with the samples in
 * between. A sample is unwound at once, against the mappings of that moment, and only its addresses are
 * kept. resolver_flush() names the new addresses and adds the waiting samples to the profile.
 * Use a resolver from one thread at a time.
 */
#pragma once

#include "profile/building/renew.h"
#include "resolve/mapping_event.h"
#include "resolve/options.h"
#include "resolve/scripts/prober.h"
#include "resolve/stacks/stack_handle.h"
#include "unwind/snapshot.h"

struct resolver;

struct resolver *resolver_create(struct builder *builder, const struct resolver_options *options);
void resolver_destroy(struct resolver *resolver);
void resolver_set_prober(struct resolver *resolver, struct prober prober);
/* Whether it has met a process whose script's frames it reads from memory. */
bool resolver_has_runtimes(const struct resolver *resolver);
/* Whether, since the last call, a script's frame has lost its name because the sample came too late. */
bool resolver_take_lateness(struct resolver *resolver);

/* Executable mappings only. A new one replaces what it overlaps. */
void resolver_map(struct resolver *resolver, const struct mapping_event *mapping);
void resolver_unmap(struct resolver *resolver, int32_t pid, uint64_t start, uint64_t end);
/* A new thread, or if the pids differ a new process with a copy of its parent's mappings and name. */
void resolver_fork(struct resolver *resolver, int32_t parent_pid, int32_t parent_tid, int32_t pid,
		   int32_t tid);
/* Empties the process's mappings. */
void resolver_exec(struct resolver *resolver, int32_t pid);
void resolver_rename(struct resolver *resolver, int32_t pid, int32_t tid, struct str name);
/* Samples may still follow shortly after; the process's memory is reclaimed later. */
void resolver_exit(struct resolver *resolver, int32_t pid, int32_t tid);

/* What is known of a process. Fields left 0 or empty say nothing. */
struct process_event {
	int32_t pid, parent_pid;
	int64_t start, end;
	struct str command, cgroup; /* the arguments joined by spaces; a path */
};

/* Describes the program that the process has run since its last exec, for its earlier samples too. A child
 * starts with its parent's command and cgroup, and an exec forgets the command. */
void resolver_describe_process(struct resolver *resolver, const struct process_event *event);

/* Addresses that somebody else unwound, innermost first. All but the first are return addresses. */
struct address_chain {
	const uint64_t *addresses;
	size_t len;
};

struct raw_sample {
	int32_t pid, tid;
	int64_t time, weight;
	uint32_t metric, cpu;
	uint32_t count;	 /* the samples that it stands for; 0 means 1 */
	uint32_t labels; /* from builder_labels() */
	struct address_chain kernel;
	const struct snapshot *snapshot; /* the user stack to unwind, or NULL to take `user` and `end` */
	uint64_t precise_address;	 /* if not 0, it stands for the snapshot's innermost frame */
	struct str script_payload;	 /* what the prober copied with that snapshot */
	struct address_chain user;
	uint64_t link_register; /* with a chain of frame pointers, or 0 */
	enum stack_end end;
	bool restores_tail_callers; /* see stacks/tail_calls.h */
	uint32_t root_marker;	    /* a frame such as [timer] to put outermost, or 0 */
	uint32_t leaf_marker;	    /* a frame such as [blocked] to put innermost, or 0 */
};

/* Gives how the stack ended; a join may still be withdrawn before the flush. Nothing in `sample` is needed
 * afterwards. */
enum stack_end resolver_add_sample(struct resolver *resolver, const struct raw_sample *sample);
/* The same in two steps, for a weight that is known only later: an allocation that is freed, a wait that
 * ends. The first takes the sample's thread and stack, and adds nothing. The second takes all else of its
 * sample, and may be called any number of times, across flushes and after the thread has gone. */
struct stack_handle resolver_unwind(struct resolver *resolver, const struct raw_sample *sample);
void resolver_add_at(struct resolver *resolver, struct stack_handle stack, const struct raw_sample *sample);
/* The profile's stack and thread for a handle. This names its new addresses now, and not at the flush. */
struct stack_place {
	uint32_t stack, thread;
};
struct stack_place resolver_name_stack(struct resolver *resolver, struct stack_handle stack, int64_t time);
/* The stack pointer of the outermost frame that was last unwound, which tells a fiber from its thread. */
uint64_t resolver_stack_base(const struct resolver *resolver);
/* The same stack, as if another thread had it: the one that a waker woke, say. */
struct stack_handle resolver_lend_stack(struct resolver *resolver, struct stack_handle stack, int32_t pid,
					int32_t tid);
/* The same stack, with a frame such as [blocked] put innermost. */
struct stack_handle resolver_mark_stack(struct resolver *resolver, struct stack_handle stack, uint32_t frame);
/* The last sample again, under another metric and weight, without unwinding it anew. */
void resolver_repeat_sample(struct resolver *resolver, uint32_t metric, int64_t weight);
/* Multiplies the weights of the metric's samples since the last flush. */
void resolver_scale_waiting(struct resolver *resolver, uint32_t metric, double factor);

/* May be called as often as wanted, while recording for example. It never waits for the network. */
void resolver_flush(struct resolver *resolver);
/* The last flush. It also tries the slow sources of names, and adds the warnings about modules. */
void resolver_finish(struct resolver *resolver);

/* In its place, where the recording is to go on into another profile. It never waits for the network. */
void resolver_end_profile(struct resolver *resolver);
/* After that: renews the builder, and gives the profile that it had. Modules keep what was read of them.
 * Those that were not mapped in all that profile's time are dropped, as are the processes that are gone. Of
 * the stack handles, only the listed ones stay valid. */
NEVER_NULL struct profile *resolver_next_profile(struct resolver *resolver, const struct builder_mark *mark,
						 const stack_handle_list *kept);

/* Whether a mapping of the process (or of the kernel) holds the address now. */
bool resolver_is_mapped(struct resolver *resolver, int32_t pid, uint64_t address);
/* Whether resolver_map() has been told of this one already, perhaps by another path to the same file. */
bool resolver_has_mapping(struct resolver *resolver, const struct mapping_event *mapping);
/* The file that has this address of the process in its code or its variables, and the address as the file has
 * it. NULL if there is none. It lasts until the next sample or mapping. */
struct binary *resolver_find_binary(struct resolver *resolver, int32_t pid, uint64_t address,
				    uint64_t *in_file);
/* Names one address at once: replaces `frames` by the profile's frames for it, outermost first. There is
 * always at least one. */
void resolver_lookup(struct resolver *resolver, int32_t pid, uint64_t address, id_vec *frames);
