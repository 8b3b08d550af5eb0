#include "resolve/stacks/dead_ends.h"

#include <inttypes.h>

#include "base/strbuf.h"

#define FUNCTIONS_LISTED 8

struct tally {
	uint32_t function;
	enum obstacle obstacle;
	uint64_t stacks;
};

static int compare_tallies(const void *left, const void *right, void *context)
{
	(void)context;
	const struct tally *a = left, *b = right;
	return a->stacks != b->stacks ? COMPARE(b->stacks, a->stacks) : COMPARE(a->function, b->function);
}

static void describe(struct builder *builder, const struct tally *tally)
{
	const struct profile *profile = builder->profile;
	const struct function *function = &profile->functions.data[tally->function];
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	strbuf_printf(&text, "%s (%s), %" PRIu64 " stack%s: %s", profile_string(profile, function->name),
		      profile_module_name(profile, function->module), tally->stacks,
		      tally->stacks == 1 ? "" : "s", obstacle_text(tally->obstacle));
	builder_property(builder, STR("stopped in"), strbuf_str(&text));
}

void dead_ends_describe(const struct derivations *derivations, struct namer *namer)
{
	AUTO_VEC VEC(struct tally) tallies = {0};
	AUTO_VEC id_vec frames = {0};
	SCOPED(map_deinit) struct map ids = {0};
	vec_foreach (dead_end, &derivations->dead_ends) {
		frames.len = 0;
		namer_add_frames(namer, dead_end->site, NO_TIME, &frames);
		if (!frames.len)
			continue;
		uint32_t function = namer->builder->profile->frames.data[frames.data[0]].function;
		uint32_t id = map_number(&ids, id_pair(function, dead_end->obstacle));
		if (id < tallies.len)
			tallies.data[id].stacks += dead_end->stacks;
		else
			vec_push(&tallies, (struct tally){function, dead_end->obstacle, dead_end->stacks});
	}
	vec_sort(&tallies, compare_tallies, NULL);
	for (size_t i = 0; i < tallies.len && i < FUNCTIONS_LISTED; i++)
		describe(namer->builder, &tallies.data[i]);
}
