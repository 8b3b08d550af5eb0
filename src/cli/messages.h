/* What Cairn tells the user, on standard error. Control bytes never reach the terminal. */
#pragma once

#include <stdio.h>

#include "base/input.h"

/* "cairn: TEXT" */
PRINTF_LIKE(1) void say(const char *format, ...);

/* A bar that appears on a terminal once a job has taken a noticeable time. */
struct progress progress_bar(void);
void progress_bar_clear(void);
