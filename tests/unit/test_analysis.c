/* What must hold of every table and tree, on seeded random profiles. */
#include "support.h"

#include "analysis/tables/cost_table.h"
#include "analysis/trees/call_tree.h"
#include "profile/building/builder.h"

enum { SEEDS = 200, FUNCTIONS = 6, THREADS = 3, DEEP = 100000 };

static uint32_t random_frame(struct builder *builder, uint64_t *seed)
{
	char letter = (char)('a' + random_below(seed, FUNCTIONS));
	struct function function = {
		.name = builder_string(builder, (struct str){&letter, 1}),
		.module = builder_module(builder, letter % 2 ? STR("odd") : STR("even"), STR(""))};
	return builder_frame(builder, (struct frame){.function = builder_function(builder, function),
						     .file = builder_string(builder, STR("file")),
						     .line = (uint32_t)random_below(seed, 3),
						     .inlined = random_below(seed, 4) == 0});
}

static struct profile *random_profile(uint64_t seed)
{
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	uint32_t metric = builder_metric(&builder, STR("cycles"), STR("count"), METRIC_SAMPLED),
		 stack = EMPTY_STACK;
	for (uint64_t samples = 1 + random_below(&seed, 100); samples; samples--) {
		for (uint64_t returns = random_below(&seed, 6); returns && stack != EMPTY_STACK; returns--)
			stack = builder.profile->stacks.data[stack].parent;
		for (uint64_t calls = random_below(&seed, 6); calls; calls--)
			stack = builder_stack(&builder, stack, random_frame(&builder, &seed));
		struct sample sample =
			sample_untimed(metric, stack, (int64_t)random_below(&seed, INT64_MAX) + 1);
		sample.thread = builder_thread(
			&builder, (struct thread){.pid = 1, .tid = (int64_t)random_below(&seed, THREADS)});
		builder_add_sample(&builder, sample);
	}
	struct profile *profile;
	assert_ok(builder_finish(&builder, &profile));
	return profile;
}

static struct view *view_of(const struct profile *profile, struct view_options options)
{
	struct view *view;
	assert_ok(view_create(profile, &options, &view));
	return view;
}

static struct view_options random_options(uint64_t seed)
{
	static const char *names[] = {"a", "b", "c"};
	return (struct view_options){.focus = {.data = &names[0], .len = random_below(&seed, 3) == 0},
				     .ignore = {.data = &names[1], .len = random_below(&seed, 5) == 0},
				     .hide = {.data = &names[2], .len = random_below(&seed, 3) == 0},
				     .max_depth = random_below(&seed, 3) * 4,
				     .no_inline = random_below(&seed, 2),
				     .fold_recursion = random_below(&seed, 2)};
}

static void for_random_views(void (*check)(const struct view *view))
{
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		AUTO(profile_destroy) struct profile *profile = random_profile(seed);
		AUTO(view_destroy) struct view *view = view_of(profile, random_options(seed));
		check(view);
	}
}

static struct call_tree *whole_tree(const struct view *view, struct tree_options options)
{
	struct call_tree *tree = call_tree_create(view, options);
	call_tree_expand_above(tree, 0);
	return tree;
}

/* Summed over the threads. */
struct function_totals {
	cost_t of_symbol[FUNCTIONS + 1];
};

static struct function_totals table_totals(const struct view *view, bool per_thread)
{
	SCOPED(cost_table_deinit) struct cost_table table;
	cost_table_init(&table, view, BY_FUNCTION, per_thread);
	struct function_totals totals = {0};
	vec_foreach (row, &table.rows)
		totals.of_symbol[row->symbol] += row->symbol ? row->total : 0;
	return totals;
}

static struct function_totals tree_totals(const struct call_tree *tree)
{
	struct function_totals totals = {0};
	vec_foreach (node, &tree->nodes) {
		uint32_t outer = node->parent;
		while (outer != NO_ID && tree->nodes.data[outer].symbol != node->symbol)
			outer = tree->nodes.data[outer].parent;
		if (node->symbol != NO_ID && outer == NO_ID)
			totals.of_symbol[node->symbol] += node->total;
	}
	return totals;
}

static void assert_same_totals(struct function_totals a, struct function_totals b)
{
	assert_memory_equal(&a, &b, sizeof a);
}

static void check_tables(const struct view *view)
{
	for (enum grouping grouping = BY_FUNCTION; grouping <= BY_CALL; grouping++) {
		if (grouping == BY_LABEL) /* it takes a view that is split by a label */
			continue;
		for (int per_thread = 0; per_thread < 2; per_thread++) {
			SCOPED(cost_table_deinit) struct cost_table table;
			cost_table_init(&table, view, grouping, per_thread);
			cost_t sum = 0;
			vec_foreach (row, &table.rows) {
				assert_true(row->self <= row->total && row->total <= view->total);
				sum += row->self;
			}
			assert_true(sum == view->total);
		}
	}
	assert_same_totals(table_totals(view, true), table_totals(view, false));
}

static void check_nodes(const struct call_tree *tree)
{
	for (uint32_t id = 0; id < tree->nodes.len; id++) {
		const struct call_node *node = &tree->nodes.data[id], *previous = node;
		cost_t sum = node->self;
		uint32_t symbols_seen = 0;
		for (uint32_t i = 0; i < node->child_count; i++) {
			const struct call_node *child = &tree->nodes.data[call_tree_child(tree, id, i)];
			uint32_t bit = child->symbol == NO_ID ? 0 : 1U << child->symbol;
			assert_true(child->parent == id && child->total <= previous->total &&
				    !(symbols_seen & bit));
			symbols_seen |= bit;
			sum += child->total;
			previous = child;
		}
		assert_true(node->self >= 0 && sum == node->total);
	}
}

static void check_trees(const struct view *view)
{
	struct function_totals expected = table_totals(view, false);
	for (enum tree_direction direction = TREE_CALLEES; direction <= TREE_CALLERS; direction++) {
		for (uint32_t symbol = 0; symbol < view->symbols.len; symbol++) {
			enum thread_roots threads =
				(view->tallies.len + symbol) % 2 ? THREADS_APART : THREADS_MERGED;
			AUTO(call_tree_destroy)
			struct call_tree *tree = whole_tree(
				view, (struct tree_options){
					      .direction = direction, .threads = threads, .symbol = symbol});
			check_nodes(tree);
			const struct call_node *root = &tree->nodes.data[ROOT_NODE];
			assert_true(root->total == (symbol ? expected.of_symbol[symbol] : view->total));
			if (symbol)
				continue;
			assert_true(root->samples == view->samples);
			assert_same_totals(tree_totals(tree), expected);
		}
	}
}

static void check_independence(const struct view *view)
{
	struct function_totals before = table_totals(view, false);
	for (uint64_t seed = 1; seed <= 3; seed++) {
		AUTO(view_destroy)
		struct view *other = view_of(view->profile, random_options(seed + view->tallies.len));
		call_tree_destroy(
			whole_tree(other, (struct tree_options){.direction = seed % 2, .threads = seed % 3}));
		table_totals(other, true);
	}
	AUTO(view_destroy) struct view *again = view_of(view->profile, view->options);
	assert_same_totals(table_totals(view, false), before);
	assert_same_totals(table_totals(again, false), before);
}

static void self_sums_to_the_total_and_threads_to_the_aggregate(void **state)
{
	for_random_views(check_tables);
}

static void nodes_add_up_and_both_trees_give_the_totals_of_the_table(void **state)
{
	for_random_views(check_trees);
}

static void no_view_changes_another(void **state)
{
	for_random_views(check_independence);
}

/* Its paths have DEEP * DEEP / 2 frames in all, so walking each of them would not end. */
static void the_callers_of_a_deep_recursion_with_cost_at_every_level(void **state)
{
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	uint32_t metric = builder_metric(&builder, STR("samples"), STR("samples"), METRIC_COUNTED);
	uint32_t frame = builder_named_frame(&builder, STR("down"), FRAME_USER);
	for (uint32_t depth = 0, stack = EMPTY_STACK; depth < DEEP; depth++) {
		stack = builder_stack(&builder, stack, frame);
		builder_add_sample(&builder, sample_untimed(metric, stack, 1));
	}
	AUTO(view_destroy) struct view *view = view_of(builder.profile, (struct view_options){0});
	AUTO(call_tree_destroy)
	struct call_tree *tree = whole_tree(view, (struct tree_options){.direction = TREE_CALLERS});
	assert_int_equal(tree->nodes.len, DEEP + 1);
	for (uint32_t depth = 1; depth <= DEEP; depth++)
		assert_true(tree->nodes.data[depth].total == DEEP + 1 - depth);
}

static void a_time_range_cuts_waits_and_no_other_samples(void **state)
{
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	uint32_t stack =
		builder_stack(&builder, EMPTY_STACK, builder_named_frame(&builder, STR("f"), FRAME_USER));
	static const char *const metrics[] = {METRIC_OFF_CPU, "cpu-clock"};
	for (size_t i = 0; i < ARRAY_LEN(metrics); i++) {
		uint32_t metric =
			builder_metric(&builder, str_from(metrics[i]), STR(UNIT_NANOSECONDS), METRIC_SAMPLED);
		builder_metric_traits(&builder, metric, i == 0 ? METRIC_SPAN : 0);
		for (int64_t end = 100; end <= 300; end += 100)
			builder_add_sample(&builder, (struct sample){.time = end,
								     .weight = 100,
								     .stack = stack,
								     .count = 1,
								     .metric = metric});
	}
	static const struct {
		const char *metric, *range;
		int64_t total;
	} cases[] = {{METRIC_OFF_CPU, "10ns..30ns", 20}, {METRIC_OFF_CPU, "90ns..130ns", 40},
		     {METRIC_OFF_CPU, "0..", 300},	 {"cpu-clock", "10ns..30ns", 0},
		     {METRIC_OFF_CPU, "..50%", 150},	 {"cpu-clock", "90ns..130ns", 100}};
	int64_t first, last;
	assert_true(profile_time_span(builder.profile, &first, &last));
	assert_int_equal(first, 0); /* where the first wait began */
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		AUTO(view_destroy)
		struct view *view = view_of(builder.profile, (struct view_options){.metric = cases[i].metric,
										   .time = cases[i].range});
		assert_true(view->total == cases[i].total && view->unfiltered_total == 300);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(self_sums_to_the_total_and_threads_to_the_aggregate),
		cmocka_unit_test(nodes_add_up_and_both_trees_give_the_totals_of_the_table),
		cmocka_unit_test(no_view_changes_another),
		cmocka_unit_test(the_callers_of_a_deep_recursion_with_cost_at_every_level),
		cmocka_unit_test(a_time_range_cuts_waits_and_no_other_samples),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
