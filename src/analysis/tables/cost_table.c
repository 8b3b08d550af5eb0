#include "analysis/tables/cost_table.h"

#include "analysis/tables/edge_rows.h"
#include "base/map.h"

/* The row of a stack's innermost frame, before any cost is added. */
static struct cost_row blank_row(const struct cost_table *table, uint32_t stack_id)
{
	const struct view *view = table->view;
	const struct stack *stack = &view->stacks->data[stack_id];
	struct frame frame = stack_id == EMPTY_STACK ? (struct frame){.kind = FRAME_MARKER}
						     : view->profile->frames.data[stack->frame];
	const struct function *function = &view->profile->functions.data[frame.function];
	struct cost_row row = {.symbol = NO_ID, .thread = NO_ID, .kind = frame.kind};
	if (table->grouping == BY_PLACE)
		return (struct cost_row){
			.symbol = NO_ID, .thread = NO_ID, .file = frame.file, .line = frame.line};
	if (table->grouping != BY_FILE)
		row.module = function->module;
	if (table->grouping == BY_FILE || table->grouping == BY_LINE)
		row.file = frame.file ? frame.file : function->file;
	if (table->grouping == BY_MODULE || table->grouping == BY_FILE)
		return row;
	row.symbol = view->symbol_of_function[frame.function];
	row.inlined = frame.inlined;
	if (table->grouping == BY_LINE)
		row.line = frame.line;
	if (table->grouping == BY_ADDRESS)
		row.address = frame.address;
	if (table->grouping == BY_CALL && stack_id != EMPTY_STACK && stack->parent != EMPTY_STACK)
		row.caller = view_frame_symbol(view, view->stacks->data[stack->parent].frame);
	return row;
}

/* What tells rows apart, numbered: there is one subject for each stack. */
struct subjects {
	uint32_t *of_stack;
	bool *is_outermost; /* for each stack: no shorter one has its subject */
	size_t count;
};

static void subjects_deinit(struct subjects *subjects)
{
	free(subjects->of_stack);
	free(subjects->is_outermost);
}

static void number_subjects(const struct cost_table *table, struct subjects *subjects)
{
	const struct stacks *stacks = table->view->stacks;
	SCOPED(map_deinit) struct map numbers = {0}, places = {0};
	subjects->of_stack = xcalloc(stacks->len, sizeof *subjects->of_stack);
	/* Stacks without frames are a subject of their own. */
	map_number(&numbers, UINT64_MAX);
	for (uint32_t i = 1; i < stacks->len; i++) {
		struct cost_row row = blank_row(table, i);
		uint64_t place = table->grouping == BY_ADDRESS ? row.address : id_pair(row.file, row.line);
		uint32_t subject = row.symbol == NO_ID ? row.module : row.symbol;
		subjects->of_stack[i] = map_number(
			&numbers, id_pair(subject, place ? map_number(&places, place) + 1 : row.caller));
	}
	subjects->count = numbers.entries.len;
	subjects->is_outermost = stacks_find_outermost(stacks, subjects->of_stack, subjects->count);
}

/* The work of summing one thread, or all of them together. */
struct summing {
	struct cost_table *table;
	struct subjects subjects;
	uint32_t thread;
	size_t first_row;
	id_vec row_of_subject;
	id_vec visited; /* parents before children */
	struct subtree {
		cost_t cost, samples;
		bool visited;
	} * subtrees;
};

static void summing_deinit(struct summing *summing)
{
	subjects_deinit(&summing->subjects);
	vec_deinit(&summing->row_of_subject);
	vec_deinit(&summing->visited);
	free(summing->subtrees);
}

static struct cost_row *row_for(struct summing *summing, uint32_t stack)
{
	uint32_t *row = &summing->row_of_subject.data[summing->subjects.of_stack[stack]];
	if (*row == NO_ID || *row < summing->first_row) {
		*row = (uint32_t)vec_push(&summing->table->rows, blank_row(summing->table, stack));
		vec_last(&summing->table->rows).thread = summing->thread;
	}
	return &summing->table->rows.data[*row];
}

static void note_row(struct cost_table *table, const struct tally *tally, const struct cost_row *row)
{
	table->row_of_tally[tally - table->view->tallies.data] = (uint32_t)(row - table->rows.data);
}

static void add_tally(struct summing *summing, const struct tally *tally)
{
	struct cost_row *row = row_for(summing, tally->stack);
	note_row(summing->table, tally, row);
	row->self += tally->self;
	row->self_samples += tally->samples;
	row->calls += tally->calls;
	if (tally->stack == EMPTY_STACK) {
		row->total = row->self;
		row->samples = row->self_samples;
		return;
	}
	summing->subtrees[tally->stack].cost += tally->self;
	summing->subtrees[tally->stack].samples += tally->samples;
	id_vec *visited = &summing->visited;
	size_t low = visited->len;
	for (uint32_t at = tally->stack; at != EMPTY_STACK && !summing->subtrees[at].visited;
	     at = summing->table->view->stacks->data[at].parent) {
		summing->subtrees[at].visited = true;
		vec_push(visited, at);
	}
	for (size_t high = visited->len; low + 1 < high; low++, high--) {
		uint32_t inner = visited->data[low];
		visited->data[low] = visited->data[high - 1];
		visited->data[high - 1] = inner;
	}
}

/* Only a subject's outermost frames add their subtrees to its total, so that recursion counts once. */
static void finish_thread(struct summing *summing)
{
	const struct view *view = summing->table->view;
	while (summing->visited.len) {
		uint32_t id = vec_pop(&summing->visited);
		const struct stack *stack = &view->stacks->data[id];
		struct subtree subtree = summing->subtrees[id];
		summing->subtrees[id] = (struct subtree){0};
		summing->subtrees[stack->parent].cost += subtree.cost;
		summing->subtrees[stack->parent].samples += subtree.samples;
		struct cost_row *row = row_for(summing, id);
		row->inlined &= view->profile->frames.data[stack->frame].inlined;
		if (summing->subjects.is_outermost[id]) {
			row->total += subtree.cost;
			row->samples += subtree.samples;
		}
	}
	summing->first_row = summing->table->rows.len;
}

static int compare_threads(const void *left, const void *right, void *context)
{
	const struct tally *tallies = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	return COMPARE(id_pair(tallies[a].thread, a), id_pair(tallies[b].thread, b));
}

static void sum_frames(struct cost_table *table, bool per_thread)
{
	const struct view *view = table->view;
	SCOPED(summing_deinit) struct summing summing = {.table = table, .thread = NO_ID};
	number_subjects(table, &summing.subjects);
	vec_resize(&summing.row_of_subject, summing.subjects.count, 0xff);
	summing.subtrees = xcalloc(view->stacks->len, sizeof *summing.subtrees);
	AUTO_VEC id_vec order = {0};
	for (uint32_t i = 0; i < view->tallies.len; i++)
		vec_push(&order, i);
	if (per_thread)
		vec_sort(&order, compare_threads, view->tallies.data);
	vec_foreach (index, &order) {
		const struct tally *tally = &view->tallies.data[*index];
		if (per_thread && tally->thread != summing.thread) {
			finish_thread(&summing);
			summing.thread = tally->thread;
		}
		add_tally(&summing, tally);
	}
	finish_thread(&summing);
}

/* A row with nothing added yet, and what tells it from the others. */
static uint64_t identify_owner(const struct cost_table *table, const struct tally *tally, struct map *pids,
			       struct cost_row *row)
{
	const struct view *view = table->view;
	const struct thread *thread = &view->profile->threads.data[tally->thread];
	*row = (struct cost_row){.symbol = NO_ID, .thread = tally->thread};
	if (table->grouping == BY_THREAD)
		return tally->thread;
	if (table->grouping == BY_COMMAND && thread->process)
		return id_pair(NO_ID, thread->process);
	if (table->grouping == BY_COMMAND || table->grouping == BY_PROCESS)
		return id_pair(map_number(pids, (uint64_t)thread->pid),
			       view->process_name_of_thread[tally->thread]);
	row->value = table->grouping == BY_LABEL ? tally->value
						 : view->profile->processes.data[thread->process].cgroup;
	row->thread = view->options.per_thread ? tally->thread : NO_ID;
	return id_pair(row->thread, row->value);
}

static void sum_samples(struct cost_table *table)
{
	SCOPED(map_deinit) struct map numbers = {0}, pids = {0};
	vec_foreach (tally, &table->view->tallies) {
		struct cost_row blank;
		uint32_t number = map_number(&numbers, identify_owner(table, tally, &pids, &blank));
		if (number == table->rows.len)
			vec_push(&table->rows, blank);
		struct cost_row *row = &table->rows.data[number];
		note_row(table, tally, row);
		row->total = row->self += tally->self;
		row->samples = row->self_samples += tally->samples;
		row->calls += tally->calls;
	}
}

static void add_name(struct strbuf *out, const struct cost_table *table, const struct cost_row *row)
{
	const struct profile *profile = table->view->profile;
	if (table->grouping == BY_THREAD) {
		thread_add_label(out, profile, row->thread, true);
	} else if (table->grouping == BY_PROCESS) {
		const struct thread *thread = &profile->threads.data[row->thread];
		strbuf_add(out, profile_str(profile, table->view->process_name_of_thread[row->thread]));
		if (thread->pid != NO_PID)
			strbuf_join(out, "-", "%s", cost_text(thread->pid, 0).digits);
	} else if (table->grouping == BY_COMMAND) {
		strbuf_add(out, profile_str(profile, view_command_of(table->view, row->thread)));
	} else if (table->grouping == BY_CGROUP) {
		strbuf_add(out, profile_str(profile, row->value));
	} else if (table->grouping == BY_MODULE) {
		strbuf_add(out, str_from(profile_module_name(profile, row->module)));
	} else if (row->file) {
		strbuf_add(out, profile_str(profile, row->file));
		if (table->grouping == BY_LINE)
			strbuf_printf(out, ":%u", row->line);
	}
}

static void name_rows(struct cost_table *table)
{
	SCOPED(strbuf_deinit) struct strbuf name = {0};
	vec_foreach (row, &table->rows) {
		name.len = 0;
		add_name(&name, table, row);
		if (table->grouping == BY_LABEL)
			row->name = table->view->values.items.data[row->value];
		else if (name.len)
			row->name = (struct str){arena_copy(&table->names, strbuf_str(&name)), name.len};
		else if (table->grouping == BY_FUNCTION || table->grouping == BY_CALL)
			row->name = row->symbol ? table->view->symbols.data[row->symbol].name
						: STR(NO_FRAMES_NAME);
		else
			row->name = STR(UNKNOWN_NAME);
	}
}

const char *grouping_title(enum grouping grouping)
{
	static const char *const titles[] = {"Function", "Module",  "File",   "Line", "Thread",
					     "Process",	 "Command", "Cgroup", "Value"};
	return titles[grouping < ARRAY_LEN(titles) ? grouping : BY_FUNCTION];
}

void cost_table_init(struct cost_table *table, const struct view *view, enum grouping grouping,
		     bool per_thread)
{
	*table = (struct cost_table){.view = view, .grouping = grouping};
	table->row_of_tally = xcalloc(view->tallies.len, sizeof *table->row_of_tally);
	if (grouping_is_of_samples(grouping))
		sum_samples(table);
	else
		sum_frames(table, per_thread);
	if ((grouping == BY_FUNCTION || grouping == BY_CALL) && view->has_exact_edges)
		edge_rows_apply(table, per_thread ? view->tallies.data[0].thread : NO_ID);
	name_rows(table);
}

void cost_table_deinit(struct cost_table *table)
{
	vec_deinit(&table->rows);
	arena_deinit(&table->names);
	free(table->row_of_tally);
	free(table->stats);
}

void cost_table_add_call_stats(struct cost_table *table)
{
	if (!table->view->is_trace)
		return;
	table->stats = call_stats_by_tally(table->view, table->row_of_tally, table->rows.len);
	for (size_t i = 0; i < table->rows.len; i++)
		table->rows.data[i].stats = &table->stats[i];
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct cost_row *a = left, *b = right;
	enum row_order order = *(const enum row_order *)context;
	int by_name = str_compare(a->name, b->name);
	int by_total = COMPARE(cost_abs(b->total), cost_abs(a->total));
	const int first[] = {[ORDER_TOTAL] = by_total,
			     [ORDER_CALLS] = COMPARE(b->calls, a->calls),
			     [ORDER_ALPHABET] = by_name};
	const int verdicts[] = {first[order],
				COMPARE(cost_abs(b->self), cost_abs(a->self)),
				by_total,
				by_name,
				COMPARE(id_pair(a->thread, a->module), id_pair(b->thread, b->module)),
				COMPARE(id_pair(a->symbol, a->caller), id_pair(b->symbol, b->caller))};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

void cost_table_sort(struct cost_table *table, enum row_order order)
{
	vec_sort(&table->rows, compare_rows, &order);
}
