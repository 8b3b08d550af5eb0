#include "analysis/trees/caller_index.h"

struct sums {
	cost_t cost, samples;
	uint64_t calls;
};

struct run {
	uint32_t begin, end;
};

struct caller_index {
	struct call_tree *callees;
	uint32_t *jumps;	 /* for each callees node: an ancestor, spaced as in a skew-binary list */
	id_vec starts;		 /* the callees nodes at which paths start, sorted */
	VEC(struct sums) before; /* of the paths before each, and of all */
	VEC(struct run) runs;	 /* for each node of the callers tree */
};

static uint32_t *find_jumps(const struct call_tree *callees)
{
	const struct call_node *nodes = callees->nodes.data;
	uint32_t *jumps = xcalloc(callees->nodes.len, sizeof *jumps);
	for (size_t i = 1; i < callees->nodes.len; i++) {
		uint32_t parent = nodes[i].parent, near = jumps[parent], far = jumps[near];
		bool even = nodes[parent].depth - nodes[near].depth == nodes[near].depth - nodes[far].depth;
		jumps[i] = even ? far : parent;
	}
	return jumps;
}

static uint32_t ancestor_at(const struct caller_index *index, uint32_t node, uint32_t depth)
{
	const struct call_node *nodes = index->callees->nodes.data;
	while (nodes[node].depth > depth)
		node = nodes[index->jumps[node]].depth >= depth ? index->jumps[node] : nodes[node].parent;
	return node;
}

/* A stable counting sort of `ids` by keys[id], each key being below `key_count`. */
static void sort_by_key(id_vec *ids, const uint32_t *keys, size_t key_count)
{
	AUTO(free) uint32_t *next = xcalloc(key_count + 1, sizeof *next);
	vec_foreach (id, ids)
		next[keys[*id] + 1]++;
	for (size_t key = 1; key < key_count; key++)
		next[key] += next[key - 1];
	AUTO(free) uint32_t *sorted = xcalloc(ids->len, sizeof *sorted);
	vec_foreach (id, ids)
		sorted[next[keys[*id]]++] = *id;
	for (size_t i = 0; i < ids->len; i++)
		ids->data[i] = sorted[i];
}

/* Renumbers `ranks` by the pairs (rank, further), in which `order` is sorted. Gives the number of ranks. */
static size_t refine_ranks(const id_vec *order, uint32_t *ranks, const uint32_t *further)
{
	uint32_t rank = 0;
	uint64_t previous = 0;
	vec_foreach (node, order) {
		uint64_t pair = id_pair(ranks[*node], further[*node]);
		rank += pair != previous;
		previous = pair;
		ranks[*node] = rank;
	}
	return (size_t)rank + 1;
}

/* Sorts all nodes by the symbols on their way to the root, by prefix doubling as for a suffix array: each
 * round ranks paths of twice the length, until no rank splits. The end of a path sorts first. */
static void sort_paths(const struct call_tree *callees, id_vec *order)
{
	size_t count = callees->nodes.len, rank_count = callees->view->symbols.len + 1;
	AUTO(free) uint32_t *ranks = xcalloc(count, sizeof *ranks);
	AUTO(free) uint32_t *further = xcalloc(count, sizeof *further);
	AUTO(free) uint32_t *ancestors = xcalloc(count, sizeof *ancestors);
	for (uint32_t i = 0; i < count; i++) {
		vec_push(order, i);
		ranks[i] = callees->nodes.data[i].symbol + 1;
		ancestors[i] = i == ROOT_NODE ? ROOT_NODE : callees->nodes.data[i].parent;
	}
	for (size_t earlier_count = 0; earlier_count != count; rank_count = earlier_count) {
		for (size_t i = count; i-- > 0;) {
			further[i] = ranks[ancestors[i]];
			ancestors[i] = ancestors[ancestors[i]];
		}
		sort_by_key(order, further, rank_count);
		sort_by_key(order, ranks, rank_count);
		size_t refined_count = refine_ranks(order, ranks, further);
		if (refined_count == earlier_count)
			break;
		earlier_count = refined_count;
	}
}

static void group_by_thread(struct caller_index *index)
{
	size_t count = index->callees->nodes.len;
	AUTO(free) uint32_t *threads = xcalloc(count, sizeof *threads);
	for (uint32_t i = 1; i < count; i++) {
		uint32_t parent = index->callees->nodes.data[i].parent;
		threads[i] = parent == ROOT_NODE ? i : threads[parent];
	}
	sort_by_key(&index->starts, threads, count);
}

/* What starts at each callees node: its own cost, or with `symbol` all that has it as its innermost call. */
static struct sums *starting_sums(const struct call_tree *callees, uint32_t symbol)
{
	struct sums *sums = xcalloc(callees->nodes.len, sizeof *sums);
	AUTO(free) uint32_t *owners = xcalloc(callees->nodes.len, sizeof *owners);
	for (uint32_t i = 0; i < callees->nodes.len; i++) {
		const struct call_node *node = &callees->nodes.data[i];
		uint32_t outer = i == ROOT_NODE ? NO_ID : owners[node->parent];
		owners[i] = !symbol || node->symbol == symbol ? i : outer;
		if (owners[i] == NO_ID)
			continue;
		sums[owners[i]].cost += node->self;
		if (owners[i] != i)
			continue;
		sums[i].calls = node->calls;
		sums[i].samples = node->samples;
		if (outer != NO_ID)
			sums[outer].samples -= node->samples;
	}
	return sums;
}

static void sum_paths(struct caller_index *index, uint32_t symbol)
{
	AUTO(free) struct sums *sums = starting_sums(index->callees, symbol);
	struct sums all = {0};
	size_t kept = 0;
	vec_foreach (start, &index->starts) {
		struct sums own = sums[*start];
		if (!own.cost && !own.samples && !own.calls)
			continue;
		index->starts.data[kept++] = *start;
		vec_push(&index->before, all);
		all = (struct sums){all.cost + own.cost, all.samples + own.samples, all.calls + own.calls};
	}
	index->starts.len = kept;
	vec_push(&index->before, all);
}

static void add_node(struct call_tree *tree, uint32_t parent, uint32_t callees_node, struct run run)
{
	struct caller_index *index = tree->callers;
	const struct call_node *like = &index->callees->nodes.data[callees_node];
	const struct sums *begin = &index->before.data[run.begin], *end = &index->before.data[run.end];
	vec_push(&index->runs, run);
	vec_push(&tree->nodes, (struct call_node){
				       .self = end->cost - begin->cost,
				       .total = end->cost - begin->cost,
				       .samples = end->samples - begin->samples,
				       .calls = like->symbol == NO_ID ? 0 : end->calls - begin->calls,
				       .parent = parent,
				       .depth = parent == NO_ID ? 0 : tree->nodes.data[parent].depth + 1,
				       .symbol = like->symbol,
				       .frame = like->frame,
				       .kind = like->kind,
				       .inlined = like->inlined,
			       });
	if (parent != NO_ID)
		tree->nodes.data[parent].self -= vec_last(&tree->nodes).total;
}

void caller_index_attach(struct call_tree *tree, struct call_tree *callees)
{
	struct caller_index *index = tree->callers = xcalloc(1, sizeof *index);
	index->callees = callees;
	index->jumps = find_jumps(callees);
	sort_paths(callees, &index->starts);
	if (tree->has_thread_nodes)
		group_by_thread(index);
	sum_paths(index, tree->options.symbol);
	add_node(tree, NO_ID, ROOT_NODE, (struct run){0, (uint32_t)index->starts.len});
}

void caller_index_destroy(struct caller_index *index)
{
	if (!index)
		return;
	free(index->jumps);
	vec_deinit(&index->starts);
	vec_deinit(&index->before);
	vec_deinit(&index->runs);
	free(index);
}

/* The callees node that a path shows as a child of a callers node at `depth`; ROOT_NODE if it has ended. */
static uint32_t path_step(const struct call_tree *tree, size_t path, uint32_t depth)
{
	const struct caller_index *index = tree->callers;
	uint32_t start = index->starts.data[path], start_depth = index->callees->nodes.data[start].depth;
	if (tree->has_thread_nodes && depth == 0)
		return ancestor_at(index, start, 1);
	return depth < start_depth ? ancestor_at(index, start, start_depth - depth + tree->has_thread_nodes)
				   : ROOT_NODE;
}

static bool same_step(const struct call_tree *callees, uint32_t a, uint32_t b)
{
	uint32_t symbol = callees->nodes.data[a].symbol;
	return a == b || (symbol != NO_ID && symbol == callees->nodes.data[b].symbol);
}

void caller_index_add_children(struct call_tree *tree, uint32_t node)
{
	const struct call_tree *callees = tree->callers->callees;
	struct run rest = tree->callers->runs.data[node];
	uint32_t depth = tree->nodes.data[node].depth;
	while (rest.begin < rest.end) {
		uint32_t step = path_step(tree, rest.begin, depth);
		uint32_t length = (uint32_t)PARTITION_POINT(
			i, rest.end - rest.begin,
			same_step(callees, step, path_step(tree, rest.begin + i, depth)));
		if (step != ROOT_NODE)
			add_node(tree, node, step, (struct run){rest.begin, rest.begin + length});
		rest.begin += length;
	}
}
