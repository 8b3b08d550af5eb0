/* The heap through uprobes on the allocator, for where no library can be preloaded: processes that are
 * running already, and programs that have their allocator linked in. */
#pragma once

#include "capture/heap/blind_spots.h"
#include "capture/stream/source.h"

struct heap_probes;

/* Leaves `*result` NULL for a command that needs no probes, or may have none. Its records go to `source`,
 * with a struct heap_event each. It starts paused. */
struct error *heap_probes_create(struct recording *recording, const struct event_source *source,
				 struct blind_spots *spots, struct heap_probes **result);
void heap_probes_destroy(struct heap_probes *probes);

/* A child of an attached process, which has its parent's files mapped. */
void heap_probes_add_child(struct heap_probes *probes, int32_t pid);

void heap_probes_set_paused(struct heap_probes *probes, bool paused);
/* The records come by the engine's rings. This only exchanges news of backlog and loss with the program. */
void heap_probes_read(struct heap_probes *probes, struct record_batch *batch);
uint64_t heap_probes_lost(const struct heap_probes *probes);
