#include "capture/events/event_list.h"

#include <perfmon/pfmlib.h>

#include "base/library.h"
#include "base/privilege.h"
#include "capture/events/events.h"
#include "capture/events/tracefs.h"
#include "resolve/perf/event_names.h"

void event_list_deinit(struct event_list *list)
{
	vec_deinit(&list->events);
	arena_deinit(&list->texts);
}

static void add_event(struct event_list *list, struct str name, struct str remark)
{
	vec_push(&list->events,
		 (struct listed_event){arena_copy(&list->texts, name), arena_copy(&list->texts, remark)});
}

static struct error *try_event(const char *name)
{
	SCOPED(events_deinit) event_vec events = {0};
	return events_add(&events, name, NULL, (struct sampling_rate){0});
}

static struct error *add_generic(struct event_list *list, uint32_t type)
{
	AUTO(error_destroy) struct error *first_error = NULL;
	size_t before = list->events.len;
	for (const struct generic_event *event = generic_events; event->name; event++) {
		const char *name = event->name;
		if (event->type != type)
			continue;
		bool has_alias = event[1].name && event[1].type == type && event[1].config == event->config;
		AUTO(free) char *remark = has_alias ? xasprintf("also %s", (++event)->name) : NULL;
		AUTO(error_destroy) struct error *err = try_event(name);
		if (!err)
			add_event(list, str_from(name), str_from(remark));
		else if (!first_error)
			first_error = TAKE(err);
	}
	return list->events.len > before ? NULL : TAKE(first_error);
}

struct libpfm {
	__typeof__(pfm_initialize) *initialize;
	__typeof__(pfm_get_pmu_info) *get_pmu;
	__typeof__(pfm_get_event_info) *get_event;
	__typeof__(pfm_get_event_next) *next_event;
	__typeof__(pfm_terminate) *terminate;
};

static const struct library_function libpfm_functions[] = {
	LINKED_FUNCTION(pfm_initialize, struct libpfm, initialize),
	LINKED_FUNCTION(pfm_get_pmu_info, struct libpfm, get_pmu),
	LINKED_FUNCTION(pfm_get_event_info, struct libpfm, get_event),
	LINKED_FUNCTION(pfm_get_event_next, struct libpfm, next_event),
	LINKED_FUNCTION(pfm_terminate, struct libpfm, terminate),
};

static struct error *add_cpu_model(struct event_list *list)
{
	AUTO(error_destroy) struct error *no_counters = try_event("cycles");
	if (no_counters)
		return error_new("they need the CPU's counters too");
	struct libpfm pfm;
	TRY(library_load("libpfm.so.4", libpfm_functions, ARRAY_LEN(libpfm_functions), &pfm));
	size_t before = list->events.len;
	bool is_ready = pfm.initialize() == PFM_SUCCESS;
	/* The installed library may know more kinds of CPU than its header did. */
	for (int id = PFM_PMU_NONE; is_ready && id < 4 * PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = {.size = sizeof pmu};
		if (pfm.get_pmu(id, &pmu) != PFM_SUCCESS || !pmu.is_present || pmu.type != PFM_PMU_TYPE_CORE)
			continue;
		for (int index = pmu.first_event; index != -1; index = pfm.next_event(index)) {
			pfm_event_info_t event = {.size = sizeof event};
			if (pfm.get_event(index, PFM_OS_NONE, &event) == PFM_SUCCESS)
				add_event(list, str_from(event.name), str_from(event.desc));
		}
	}
	pfm.terminate();
	return list->events.len > before ? NULL : error_new("libpfm4 does not know this CPU");
}

static struct error *add_tracepoints(struct event_list *list)
{
	WITH_PRIVILEGE(TO_SAMPLE);
	AUTO(close) int tracefs = tracefs_open();
	SCOPED(strset_deinit) struct strset names = {0};
	if (tracefs < 0 || !tracefs_match(tracefs, STR("*:*"), &names))
		return geteuid() != 0 ? error_new("only root may see them; try 'sudo cairn list'")
				      : error_errno("cannot read tracefs");
	vec_foreach (name, &names.items)
		add_event(list, *name, STR(""));
	return NULL;
}

struct error *event_list_add(struct event_list *list, enum event_family family)
{
	if (family == FAMILY_CPU_MODEL)
		return add_cpu_model(list);
	if (family == FAMILY_TRACEPOINT)
		return add_tracepoints(list);
	return add_generic(list, family == FAMILY_SOFTWARE ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE);
}
