/*
 * When libbabeltrace2 2.0 indexes a stream and meets a packet of size 0, it lists that packet for ever. Only
 * the end of its process stops that.
 */
#pragma once

/* From here on, the process exits with a failure if it takes far more memory than opening a trace of the size
 * of `folder` needs. */
void memory_watch_start(const char *folder);
void memory_watch_stop(void);
