/* From a struct v8_profile to stacks and samples. */
#include <inttypes.h>
#include <sys/param.h>

#include "base/map.h"
#include "formats/import.h"
#include "formats/v8/profile.h"

#define LOST_PARENT (NO_ID - 1)

struct node_tree {
	const struct v8_profile *profile;
	struct builder *builder;
	uint32_t thread;
	struct map index_of_id;
	id_vec parents, stacks; /* for each node */
	uint64_t orphans;	/* samples of nodes that are not there */
};

static void node_tree_deinit(struct node_tree *tree)
{
	map_deinit(&tree->index_of_id);
	vec_deinit(&tree->parents);
	vec_deinit(&tree->stacks);
}

static void link_nodes(struct node_tree *tree)
{
	vec_reserve(&tree->parents, tree->profile->nodes.len);
	vec_foreach (node, &tree->profile->nodes)
		*map_slot(&tree->index_of_id, (uint64_t)node->id) =
			(uint32_t)vec_push(&tree->parents, node->parent);
	vec_foreach (link, &tree->profile->links) {
		uint32_t child = map_get(&tree->index_of_id, (uint64_t)link->child);
		uint32_t parent = map_get(&tree->index_of_id, (uint64_t)link->parent);
		if (child != NO_ID)
			tree->parents.data[child] = parent == NO_ID ? LOST_PARENT : parent;
	}
}

/* Nodes come in any order, so each first climbs to an ancestor that has its stack. */
static struct error *make_stacks(struct node_tree *tree)
{
	const struct v8_node *nodes = tree->profile->nodes.data;
	AUTO_VEC id_vec path = {0};
	vec_resize(&tree->stacks, tree->parents.len, 0xff);
	for (uint32_t first = 0; first < tree->parents.len; first++) {
		uint32_t at = first;
		for (; at < LOST_PARENT && tree->stacks.data[at] == NO_ID; at = tree->parents.data[at])
			if (vec_push(&path, at) > tree->parents.len)
				return error_new("node %" PRId64 " of the CPU profile is its own ancestor",
						 nodes[at].id);
		uint32_t stack = at == NO_ID	     ? EMPTY_STACK
				 : at == LOST_PARENT ? builder_truncated_stack(tree->builder)
						     : tree->stacks.data[at];
		while (path.len) {
			at = vec_pop(&path);
			if (nodes[at].frame)
				stack = builder_stack(tree->builder, stack, nodes[at].frame);
			tree->stacks.data[at] = stack;
		}
	}
	return NULL;
}

static void add_sample(struct node_tree *tree, int64_t node_id, struct sample sample)
{
	uint32_t node = map_get(&tree->index_of_id, (uint64_t)node_id);
	sample.thread = tree->thread;
	sample.stack = node == NO_ID ? builder_truncated_stack(tree->builder) : tree->stacks.data[node];
	tree->orphans += node == NO_ID;
	import_sample(tree->builder, sample, 0);
}

/* A sample weighs the time since the one before. V8 sometimes steps back in time; such a sample weighs
 * nothing, so that no span is counted twice. */
static struct error *add_timed_samples(struct node_tree *tree, const i64_vec *times, bool are_deltas)
{
	const struct v8_profile *profile = tree->profile;
	uint32_t metric = builder_metric(tree->builder, STR("cpu"), STR(UNIT_NANOSECONDS), METRIC_SAMPLED);
	/* Beside timestamps the start is rounded to seconds, and of no use. Some files add it as a timestamp.
	 */
	size_t surplus = !are_deltas && times->len == profile->samples.len + 1;
	cost_t now = profile->start, latest = are_deltas ? now : times->data[0];
	for (size_t i = 0; i < MIN(profile->samples.len, times->len); i++) {
		now = are_deltas ? now + times->data[i] : times->data[i + surplus];
		if (cost_abs(now) > MAX_TIME || cost_abs(latest) > MAX_TIME)
			return error_new("sample %zu of the CPU profile has an impossible time", i + 1);
		struct sample sample = sample_untimed(metric, EMPTY_STACK, (int64_t)MAX(now - latest, 0));
		sample.time = (int64_t)now;
		add_sample(tree, profile->samples.data[i], sample);
		latest = MAX(latest, now);
	}
	return NULL;
}

static void add_counted_samples(struct node_tree *tree)
{
	const struct v8_profile *profile = tree->profile;
	uint32_t metric = builder_metric(tree->builder, STR("samples"), STR("samples"), METRIC_COUNTED);
	vec_foreach (node_id, &profile->samples)
		add_sample(tree, *node_id, sample_untimed(metric, EMPTY_STACK, 1));
	for (size_t i = 0; !profile->samples.len && i < profile->nodes.len; i++) {
		struct sample sample =
			sample_untimed(metric, tree->stacks.data[i], profile->nodes.data[i].hits);
		sample.thread = tree->thread;
		if (sample.weight > 0)
			import_sample(tree->builder, sample, 0);
	}
}

struct error *v8_profile_add_samples(const struct v8_profile *profile, struct builder *builder,
				     uint32_t thread)
{
	SCOPED(node_tree_deinit)
	struct node_tree tree = {.profile = profile, .builder = builder, .thread = thread};
	size_t first_sample = builder->profile->samples.len;
	link_nodes(&tree);
	TRY(make_stacks(&tree));
	const i64_vec *times = profile->deltas.len ? &profile->deltas : &profile->timestamps;
	if (times->len)
		TRY(add_timed_samples(&tree, times, profile->deltas.len));
	else if (profile->nodes.len)
		add_counted_samples(&tree);
	import_mark_truncated(builder, first_sample);
	if (times->len && times->len < profile->samples.len)
		builder_warn(builder, "left out the samples of the CPU profile that have no time: %zu",
			     profile->samples.len - times->len);
	if (tree.orphans)
		builder_warn(builder,
			     "samples that name a node which the CPU profile does not have: %" PRIu64,
			     tree.orphans);
	return NULL;
}
