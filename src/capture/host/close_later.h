/* For files whose last close() takes long, and that nobody should have to wait for. */
#pragma once

#include "base/vec.h"

/* Starts a detached process that holds these descriptors and no others. It ends once the returned one is
 * closed, which the caller does after its own copies. -1 if there is no such process. */
int close_later(id_vec *fds);
