/*
 * A live recording into a builder. The caller runs the loop: it waits for recorder_fd(), calls
 * recorder_work(), and now and then recorder_flush(), after which it may empty the profile's samples.
 */
#pragma once

#include "capture/options.h"
#include "capture/target/target.h"
#include "profile/building/builder.h"

struct recorder;

/* Borrows all three. The recorder starts paused; resumed before a command's exec, it starts there. */
struct error *recorder_create(const struct recorder_options *options, const struct target *target,
			      struct builder *builder, struct recorder **result);
void recorder_destroy(struct recorder *recorder);
DEFINE_AUTO(recorder_destroy, struct recorder *)

/* One line: the engine and events chosen, and why if the bpf engine was wanted but cannot be had. */
const char *recorder_describe(struct recorder *recorder);
/* The variables to set for the command, each as "NAME=VALUE\0". */
struct str recorder_environment(const struct recorder *recorder);

/* Each does nothing if the recorder is in that state already. Mappings are followed in both. */
void recorder_resume(struct recorder *recorder);
void recorder_pause(struct recorder *recorder);
bool recorder_is_sampling(const struct recorder *recorder);

/* Readable while there is work. */
int recorder_fd(const struct recorder *recorder);
/* Unwinds the samples that are waiting, for a few hundredths of a second at most. */
void recorder_work(struct recorder *recorder);
/* Whether a flush had better wait. The first takes long, as it opens all the sources of names, and a short
 * script would end meanwhile, taking the names of its functions with it. */
bool recorder_is_pressed(const struct recorder *recorder);
/* Brings the profile's names, samples and counters up to date. */
void recorder_flush(struct recorder *recorder);
/* Stops sampling, and completes the profile. */
void recorder_finish(struct recorder *recorder);

/* Completes the profile up to this moment while sampling goes on. Write it, then call
 * recorder_next_profile(). */
void recorder_end_profile(struct recorder *recorder);
/* Empties the profile, for all that follows that moment. Gives the moment on the wall clock. The counters and
 * the CPU time remain totals since the start. */
int64_t recorder_next_profile(struct recorder *recorder);
