#include "binary/locate/locator.h"

void locator_init(struct locator *locator, const struct search_paths *paths,
		  const struct binary_request *request, struct strset *warnings)
{
	static const struct search_paths no_paths;
	struct str path = request->path;
	str_strip_suffix(&path, STR(" (deleted)"));
	*locator = (struct locator){.paths = paths ? paths : &no_paths,
				    .access = request->pid > 0 ? IMAGE_COPIED : IMAGE_MAPPED,
				    .path = xasprintf("%.*s", STR_ARG(path)),
				    .warnings = warnings};
	strbuf_add(&locator->build_id, request->build_id);
}

void locator_deinit(struct locator *locator)
{
	file_view_deinit(&locator->view);
	strbuf_deinit(&locator->build_id);
	free(locator->path);
	image_destroy(locator->downloaded_common);
	image_destroy(locator->package);
}
