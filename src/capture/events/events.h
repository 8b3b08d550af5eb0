/* From what the user asks for to the list of a recording's events. */
#pragma once

#include "capture/events/event.h"

void events_deinit(event_vec *events);
/* `names` is one or more of NAME, NAME:u and NAME:k, with commas between them. `filter` may be NULL. */
struct error *events_add(event_vec *events, const char *names, const char *filter, struct sampling_rate rate);
/* Cycles, or cpu-clock where no counter works. Says in `remarks` if that is a surprise. */
struct error *events_add_default(event_vec *events, struct sampling_rate rate, struct strbuf *remarks);
/* Also adds cpu-clock, unless there is a clock already, for the running part of wall time. */
struct error *events_add_waits(event_vec *events, struct sampling_rate rate);
struct error *events_add_tasks(event_vec *events);

/* Whether the event of this name counts on that CPU. On a hybrid one, some kinds of core may lack it. */
bool events_cover(const event_vec *events, const char *name, uint32_t cpu);
