/*
 * `record --rotate`: a recording that goes into a folder, one part after the other (formats/cairn/folder.h).
 * Sampling never stops between two parts. It pauses only while the disk is full.
 */
#pragma once

#include "capture/recorder.h"
#include "capture/target/caller.h"
#include "cli/push/options.h"

struct rotation_options {
	double seconds; /* 0 for a recording into one file */
	name_vec keep;
	struct push_options push;
};

struct rotation;

/* Makes the folder if need be, claims it, and finishes what a killed recorder left there. Borrows all three.
 */
struct error *rotation_create(const struct rotation_options *options, const char *folder,
			      const struct caller *caller, struct rotation **result);
void rotation_destroy(struct rotation *rotation);

/* Opens the first part, before sampling starts. Borrows both. */
struct error *rotation_start(struct rotation *rotation, struct recorder *recorder, struct profile *profile,
			     bool is_private);
/* When the next part is due, by monotonic_ns(). */
int64_t rotation_deadline(const struct rotation *rotation);
/* Writes, rotates and removes whatever is due. Call it after each recorder_flush(), and at the deadline. */
struct error *rotation_work(struct rotation *rotation);
/* After recorder_finish(). Unless quiet, it says what was written. */
struct error *rotation_finish(struct rotation *rotation, bool is_quiet);
