/*
 * The events uprobe:FILE:FUNCTION and kprobe:FUNCTION. Each is defined in tracefs for the length of a
 * recording, and is then a tracepoint like any other. The kernel's uprobe PMU would need no definition, but a
 * child cannot inherit its events. A definition that `kill -9` leaves is inert, and the next one removes it.
 */
#pragma once

#include "base/error.h"
#include "base/str.h"

bool is_probe_event(struct str name);
/* Gives the tracepoint's name, for probe_event_remove(). */
struct error *probe_event_define(int tracefs, struct str name, char **tracepoint);
/* Once its perf events are closed. Frees the name, and does nothing for NULL. */
void probe_event_remove(char *tracepoint);
