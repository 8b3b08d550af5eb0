#include "formats/depth_limit.h"

#include <linux/perf_event.h>

#include "base/map.h"

enum {
	PMCSTAT_DEPTH = 16, /* the default of -z */
	OLD_PMCSTAT_DEPTH = 4,
	LOWEST_HWPMC_DEPTH = 8,
	LEAST_PERCENT = 2,
	MANY_ENTRIES = 4,
};

struct pile {
	uint32_t depth; /* the greatest, in addresses */
	cost_t samples, one_less, all;
	size_t entries; /* the different outermost functions of the deepest chains */
};

struct chain {
	uint32_t depth, outermost;
};

static struct chain *measure_chains(const struct profile *profile)
{
	struct chain *chains = xcalloc(profile->stacks.len, sizeof *chains);
	for (size_t i = 1; i < profile->stacks.len; i++) {
		const struct frame *frame = &profile->frames.data[profile->stacks.data[i].frame];
		chains[i] = chains[profile->stacks.data[i].parent];
		if (!frame->inlined && frame->kind != FRAME_MARKER && !chains[i].depth++)
			chains[i].outermost = frame->function;
	}
	return chains;
}

/* A stack that Cairn unwound itself has no such limit. */
static bool came_as_chain(const struct sample *sample)
{
	return sample->end == END_UNKNOWN || sample->end == END_DEPTH_LIMIT;
}

static struct pile find_pile(const struct profile *profile, size_t first_sample)
{
	AUTO(free) struct chain *chains = measure_chains(profile);
	const struct sample *samples = profile->samples.data;
	struct pile pile = {0};
	for (size_t i = first_sample; i < profile->samples.len; i++)
		if (came_as_chain(&samples[i]) && chains[samples[i].stack].depth > pile.depth)
			pile.depth = chains[samples[i].stack].depth;
	SCOPED(map_deinit) struct map entries = {0};
	for (size_t i = first_sample; i < profile->samples.len; i++) {
		struct chain chain = chains[samples[i].stack];
		uint64_t count = sample_count(profile, &samples[i]);
		pile.all += count;
		if (!came_as_chain(&samples[i]))
			continue;
		if (chain.depth == pile.depth) {
			pile.samples += count;
			map_number(&entries, chain.outermost);
		} else if (chain.depth + 1 == pile.depth) {
			pile.one_less += count;
		}
	}
	pile.entries = entries.entries.len;
	return pile;
}

static bool is_power_of_two(uint32_t number)
{
	return __builtin_popcount(number) == 1;
}

/* The deepest path of a program can also just be its hottest. So the depth must be one that people set
 * (newer kernels stop user chains one short of it), or the chains must start all over the place. */
static bool suggests_hwpmc(const struct pile *pile)
{
	bool is_round = (pile->depth >= LOWEST_HWPMC_DEPTH && is_power_of_two(pile->depth)) ||
			(pile->depth > PMCSTAT_DEPTH && is_power_of_two(pile->depth + 1));
	bool is_scattered = pile->depth >= OLD_PMCSTAT_DEPTH && pile->entries >= MANY_ENTRIES;
	return pile->samples * 100 >= pile->all * LEAST_PERCENT && (is_round || is_scattered);
}

#define RAISE_TUNABLE \
	"raise the tunable kern.hwpmc.callchaindepth in /boot/loader.conf, reboot and record again"

/* NULL if nothing seems to be cut. */
static const char *explain(const struct pile *pile, enum depth_limit limit)
{
	if (limit == LIMITED_BY_PERF && pile->depth == PERF_MAX_STACK_DEPTH)
		return "perf cut them. Raise the sysctl kernel.perf_event_max_stack and perf script's "
		       "--max-stack, or use 'cairn record', which has no limit";
	if (limit == LIMITED_BY_PERF || !suggests_hwpmc(pile))
		return NULL;
	if (limit == LIMITED_BY_HWPMC_OR_PMCSTAT &&
	    (pile->depth == PMCSTAT_DEPTH || pile->depth == OLD_PMCSTAT_DEPTH))
		return "that is a default of pmcstat -z, so give Cairn the log itself. If its chains stop "
		       "there too, the kernel cut them: " RAISE_TUNABLE;
	return "the kernel cut them while recording, and pmcstat -z cannot bring them back: " RAISE_TUNABLE;
}

void depth_limit_warn(struct builder *builder, size_t first_sample, enum depth_limit limit, const char *path)
{
	if (limit == LIMITED_BY_NOTHING)
		return;
	struct pile pile = find_pile(builder->profile, first_sample);
	const char *explanation = pile.samples > pile.one_less ? explain(&pile, limit) : NULL;
	if (explanation)
		builder_warn(builder, "%s: %s of %s call chains stop at exactly %u frames; %s", path,
			     cost_text(pile.samples, 0).digits, cost_text(pile.all, 0).digits, pile.depth,
			     explanation);
}
