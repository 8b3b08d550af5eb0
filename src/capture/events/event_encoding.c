#include "capture/events/event_encoding.h"

#include <perfmon/pfmlib_perf_event.h>
#include <stddef.h>

#include "base/library.h"
#include "base/str.h"
#include "resolve/perf/event_names.h"

static bool encode_generic(const char *name, struct perf_event_attr *attr)
{
	for (const struct generic_event *event = generic_events; event->name; event++) {
		if (strcmp(name, event->name) == 0) {
			attr->type = event->type;
			attr->config = event->config;
			return true;
		}
	}
	return false;
}

/* perf's form for a model-specific code: r1a8. */
static bool encode_raw(const char *name, struct perf_event_attr *attr)
{
	uint64_t config;
	if (name[0] != 'r' || !str_to_hex(str_from(name + 1), &config))
		return false;
	attr->type = PERF_TYPE_RAW;
	attr->config = config;
	return true;
}

bool event_encode_common(const char *name, struct perf_event_attr *attr)
{
	return encode_generic(name, attr) || encode_raw(name, attr);
}

struct libpfm {
	__typeof__(pfm_initialize) *initialize;
	__typeof__(pfm_get_os_event_encoding) *encode;
	__typeof__(pfm_terminate) *terminate;
};

static const struct library_function libpfm_functions[] = {
	LINKED_FUNCTION(pfm_initialize, struct libpfm, initialize),
	LINKED_FUNCTION(pfm_get_os_event_encoding, struct libpfm, encode),
	LINKED_FUNCTION(pfm_terminate, struct libpfm, terminate),
};

static bool encode_with_libpfm(const struct libpfm *pfm, const char *name, struct perf_event_attr *attr)
{
	pfm_perf_encode_arg_t encoding = {.attr = &(struct perf_event_attr){0}, .size = sizeof encoding};
	bool known = pfm->initialize() == PFM_SUCCESS &&
		     pfm->encode(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding) == PFM_SUCCESS;
	pfm->terminate();
	attr->type = encoding.attr->type;
	attr->config = encoding.attr->config;
	attr->config1 = encoding.attr->config1;
	attr->config2 = encoding.attr->config2;
	return known;
}

struct error *event_encode_by_libpfm(const char *name, struct perf_event_attr *attr, bool *is_known)
{
	struct libpfm pfm;
	TRY(error_wrap(library_load("libpfm.so.4", libpfm_functions, ARRAY_LEN(libpfm_functions), &pfm),
		       "looking up the event '%s'", name));
	*is_known = encode_with_libpfm(&pfm, name, attr);
	return NULL;
}
