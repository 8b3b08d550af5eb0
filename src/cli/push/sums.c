#include "cli/push/sums.h"

#include "base/clock.h"
#include "base/map.h"
#include "formats/export.h"
#include "formats/otlp/wire.h"

#define WINDOW_NS (60 * NS_PER_SECOND)
enum { CONTAINER_ID_DIGITS = 64, MOST_WINDOWS = 1 << 20 };

/* Docker, containerd, CRI-O and Podman all name a container's cgroup after its id. */
static struct str container_of(struct str cgroup)
{
	struct str found = STR("");
	size_t digits = 0;
	for (size_t i = 0; i <= cgroup.len; i++) {
		bool is_digit = i < cgroup.len && (char_is_digit(cgroup.ptr[i]) ||
						   (cgroup.ptr[i] >= 'a' && cgroup.ptr[i] <= 'f'));
		if (!is_digit && digits == CONTAINER_ID_DIGITS)
			found = (struct str){cgroup.ptr + i - digits, digits};
		digits = is_digit ? digits + 1 : 0;
	}
	return found;
}

static struct group group_of(const struct sums *sums, const struct thread *thread)
{
	const struct profile *profile = sums->view->profile;
	struct str cgroup = profile_str(profile, profile->processes.data[thread->process].cgroup);
	struct group group = {str_basename(cgroup), container_of(cgroup)};
	vec_foreach (label, &sums->endpoint->labels)
		if (str_equal(label->name, STR(KEY_SERVICE)))
			return (struct group){label->value, group.container};
	/* "getty@tty1.service", and "kworker/0:1". */
	struct str name = profile_str(profile, thread_process_name(thread));
	bool is_unit = str_strip_suffix(&group.service, STR(".service"));
	group.service = is_unit ? str_split(&group.service, '@') : str_split(&name, '/');
	group.service = group.service.len ? group.service : STR("unknown_service");
	return group;
}

struct owner {
	uint32_t group, thread;
};

/* For each thread, its group and the first thread that is sent as it is. The caller frees them. */
static struct owner *find_owners(struct sums *sums)
{
	const struct profile *profile = sums->view->profile;
	struct owner *owners = xcalloc(profile->threads.len, sizeof *owners);
	SCOPED(strset_deinit) struct strset groups = {0}, looks = {0};
	SCOPED(strbuf_deinit) struct strbuf key = {0};
	AUTO_VEC id_vec first_threads = {0};
	for (uint32_t id = 0; id < profile->threads.len; id++) {
		const struct thread *thread = &profile->threads.data[id];
		struct group group = group_of(sums, thread);
		key.len = 0;
		strbuf_printf(&key, "%.*s\n%.*s", STR_ARG(group.service), STR_ARG(group.container));
		owners[id].group = strset_add(&groups, strbuf_str(&key));
		if (owners[id].group == sums->groups.len)
			vec_push(&sums->groups, group);
		strbuf_printf(&key, "\n%u %u %u", thread->name, thread->process_name,
			      sums->endpoint->sends_command_lines
				      ? profile->processes.data[thread->process].command
				      : 0);
		uint32_t look = strset_add(&looks, strbuf_str(&key));
		owners[id].thread = look < first_threads.len ? first_threads.data[look] : id;
		if (look == first_threads.len)
			vec_push(&first_threads, id);
	}
	return owners;
}

/* For each set of labels, the first set with the same texts. The caller frees them. */
static uint32_t *find_label_sets(const struct profile *profile)
{
	uint32_t *firsts = xcalloc(profile->label_sets.len, sizeof *firsts);
	SCOPED(map_deinit) struct map chains = {0}, pairs = {0}, first_of_chain = {0};
	for (uint32_t id = 0; id < profile->label_sets.len; id++) {
		const struct label_set *set = &profile->label_sets.data[id];
		uint32_t chain = NO_ID;
		for (const struct label *label = profile->labels.data + set->first, *end = label + set->len;
		     set->len && label < end; label++)
			if (label->kind == LABEL_TEXT)
				chain = map_number(&chains,
						   id_pair(chain, map_number(&pairs, id_pair(label->name,
											     label->text))));
		uint32_t *first = map_slot(&first_of_chain, chain);
		firsts[id] = *first = *first == NO_ID ? id : *first;
	}
	return firsts;
}

/* In the profile's own times. An idle machine's first sample comes long after its recording began. */
static struct interval find_times(const struct view *view)
{
	AUTO_VEC interval_vec gaps = {0};
	struct interval recorded = profile_find_gaps(view->profile, &gaps);
	recorded = (struct interval){MAX(recorded.start, view->from), MIN(recorded.end, view->to)};
	return recorded.start < recorded.end ? recorded : export_times(view);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	(void)context;
	const struct sum *a = left, *b = right;
	const int verdicts[] = {COMPARE(a->window, b->window), COMPARE(a->group, b->group),
				COMPARE(a->metric, b->metric), COMPARE(a->stack, b->stack),
				COMPARE(a->thread, b->thread), COMPARE(a->labels, b->labels)};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

static void merge_rows(struct sums *sums)
{
	vec_sort(&sums->rows, compare_rows, NULL);
	size_t kept = 0;
	vec_foreach (row, &sums->rows) {
		if (!kept || compare_rows(&sums->rows.data[kept - 1], row, NULL)) {
			sums->rows.data[kept++] = *row;
		} else {
			sums->rows.data[kept - 1].value += row->value;
			sums->rows.data[kept - 1].samples += row->samples;
		}
	}
	sums->rows.len = kept;
}

/* A metric that only shows another's samples anew is sent if it is asked for. */
static bool is_sent(const struct view *view, uint32_t metric)
{
	if (view->options.metric || view->options.weighting != WEIGHT_VALUE)
		return metric == view->metric;
	return !(view->profile->metrics.data[metric].traits & METRIC_DERIVED);
}

void sums_init(struct sums *sums, const struct view *view, const struct endpoint *endpoint)
{
	const struct profile *profile = view->profile;
	*sums = (struct sums){.view = view, .endpoint = endpoint};
	struct interval times = find_times(view);
	int64_t length = times.end - times.start;
	int64_t zero = profile->wall_zero ?: clock_ns(CLOCK_REALTIME) - times.end;
	sums->times = (struct interval){zero + times.start, zero + times.end};
	sums->windows = (uint32_t)MIN(MAX((length + WINDOW_NS / 2) / WINDOW_NS, 1), MOST_WINDOWS);
	AUTO(free) struct owner *owners = find_owners(sums);
	AUTO(free) uint32_t *label_sets = find_label_sets(profile);
	vec_foreach (sample, &profile->samples) {
		uint32_t stack = is_sent(view, sample->metric) ? view_sample_stack(view, sample) : NO_ID;
		if (stack == NO_ID)
			continue;
		cost_t window = ((cost_t)sample->time - times.start) * sums->windows / MAX(length, 1);
		const struct owner *owner = &owners[sample->thread];
		vec_push(&sums->rows,
			 (struct sum){(uint32_t)MIN(MAX(window, 0), sums->windows - 1), owner->group,
				      sample->metric, owner->thread, label_sets[sample->labels], stack,
				      view_sample_cost(view, sample), sample_count(profile, sample)});
	}
	if (view->is_trace)
		vec_foreach (tally, &view->tallies)
			vec_push(&sums->rows,
				 (struct sum){0, owners[tally->thread].group, view->metric,
					      owners[tally->thread].thread, 0, tally->stack, tally->self, 1});
	merge_rows(sums);
}

void sums_deinit(struct sums *sums)
{
	vec_deinit(&sums->groups);
	vec_deinit(&sums->rows);
}
