/* Finding a module's file, and the files that hold its debug information. docs/symbols.md lists the places.
 */
#pragma once

#include "binary/locate/locator.h"

/* Each gives NULL if there is no such file, and the caller owns the image. */

/* The error, which stays with the caller, is why the most promising file would not do, if there was one. */
struct image *locate_binary(struct locator *locator, const struct binary_request *request,
			    struct error **refusal);
/* `binary` is NULL if it is missing. */
struct image *locate_debug_file(struct locator *locator, struct image *binary);
/* The file that dwz moved the common parts of `debug` to. Its absence is an error. */
struct error *locate_common_file(struct locator *locator, struct image *debug, struct image **result);
struct str common_file_build_id(struct image *debug);
/* A .dwo file, whose `name` is relative to `folder` unless it is absolute. */
struct image *locate_split_file(struct locator *locator, const char *folder, const char *name);
/* The module's .dwp package. This one stays the locator's. */
struct image *locate_package(struct locator *locator);
