/* What all the searches for one module's files have in common. */
#pragma once

#include "base/strbuf.h"
#include "base/strset.h"
#include "binary/elf/image.h"
#include "binary/locate/files.h"
#include "binary/locate/request.h"
#include "binary/locate/search_paths.h"

struct locator {
	const struct search_paths *paths;
	struct file_view view; /* for every path that the target or its files name */
	enum image_access access;
	char *path;		/* as recorded, without " (deleted)" */
	struct strbuf build_id; /* as recorded, or else that of the file found */
	struct strset *warnings;
	struct image *downloaded_common; /* for locate_common_file() to hand over */
	bool has_sought_package;
	struct image *package;
};

void locator_init(struct locator *locator, const struct search_paths *paths,
		  const struct binary_request *request, struct strset *warnings);
void locator_deinit(struct locator *locator);
