/* The finished files of a folder that a server has not had yet, sent oldest first. */
#pragma once

#include "cli/common/profiles.h"
#include "cli/push/journal.h"
#include "cli/push/sender.h"

struct push_counts {
	uint64_t delivered, rejected;
	uint64_t waiting; /* after the last round */
};

struct queue {
	const char *folder;
	const struct profile_options *options;
	struct sender *sender;
	struct journal journal;
	struct strset set_aside; /* files that this process does not try again */
	struct push_counts counts;
	int64_t deadline; /* by monotonic_ns(): no file is begun after it */
};

/* Borrows all three. */
void queue_init(struct queue *queue, const char *folder, const struct profile_options *options,
		struct sender *sender);
void queue_deinit(struct queue *queue);

/* One round. It stops at the first file that is REFUSED or UNAVAILABLE, and gives that; else DELIVERED. It
 * tells the user of each file that is rejected or set aside. */
enum outcome queue_send(struct queue *queue);
/* Rounds until all is sent or it has waited for about `patience` nanoseconds. */
enum outcome queue_send_patiently(struct queue *queue, int64_t patience);

/* Sleeps before the next attempt, unless that would be past the deadline or there have been too many. */
bool wait_to_retry(const struct sender *sender, int64_t deadline);
