/* Going on from one profile into the next with the same builder, as a recording that rotates its files does.
 */
#pragma once

#include "profile/building/builder.h"

/* How many entries each table had at one moment. */
struct builder_mark {
	size_t strings, modules, functions, frames, stacks, label_sets, warnings;
};

struct builder_mark builder_mark(const struct builder *builder);

/* Empties the builder's profile, and gives what it held. The entries from before the mark keep their ids, as
 * do all metrics. The header, the properties and the counters stay too. */
NEVER_NULL struct profile *builder_renew(struct builder *builder, const struct builder_mark *mark);

/* Each enters one of another profile's entries, with all that it refers to, and gives its new id. */
uint32_t builder_copy_string(struct builder *builder, const struct profile *from, uint32_t id);
uint32_t builder_copy_frame(struct builder *builder, const struct profile *from, uint32_t id);
uint32_t builder_copy_thread(struct builder *builder, const struct profile *from, uint32_t id);
uint32_t builder_copy_labels(struct builder *builder, const struct profile *from, uint32_t id);
/* The same for the strings of a process, which is not entered. */
struct process_info builder_copy_process_info(struct builder *builder, const struct profile *from,
					      struct process_info info);
