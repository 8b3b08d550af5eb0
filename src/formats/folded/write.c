/*
 * The lines come out sorted without being compared. Stacks are merged into a tree of labels, in which each
 * node stands for two entries of its parent: "label", its own line, and "label;", the lines below it. Only
 * those keys are sorted, and a walk of the tree then gives the lines in byte order.
 */
#include "formats/folded/folded.h"

enum { FLUSH_BYTES = 128 << 10 };

/* Where a stack of the view was last placed. */
struct placement {
	uint32_t root, node;
};

struct writer {
	const struct view *view;
	const struct write_options *options;
	struct strset labels; /* each ends in a semicolon */
	struct strbuf scratch;
	id_vec label_of_frame, root_of_thread;
	VEC(struct placement) placements;
	id_vec path;
	struct stacks tree;  /* its frames are labels */
	id_vec line_of_node; /* an index into `costs`, or NO_ID */
	VEC(cost_t) costs;
	/* Entry 2n is the line of node n, and 2n+1 the lines below it. */
	id_vec first_entry, next_entry;
};

static void writer_deinit(struct writer *writer)
{
	strset_deinit(&writer->labels);
	strbuf_deinit(&writer->scratch);
	vec_deinit(&writer->label_of_frame);
	vec_deinit(&writer->root_of_thread);
	vec_deinit(&writer->placements);
	vec_deinit(&writer->path);
	stacks_deinit(&writer->tree);
	vec_deinit(&writer->line_of_node);
	vec_deinit(&writer->costs);
	vec_deinit(&writer->first_entry);
	vec_deinit(&writer->next_entry);
}

/* Makes a label of what `scratch` holds, and empties that. */
static uint32_t take_label(struct writer *writer)
{
	if (!writer->scratch.len)
		strbuf_add(&writer->scratch, STR("[unknown]"));
	vec_foreach (c, &writer->scratch)
		if (*c == ';')
			*c = ':';
	strbuf_add_char(&writer->scratch, ';');
	uint32_t label = strset_add(&writer->labels, strbuf_str(&writer->scratch));
	writer->scratch.len = 0;
	return label;
}

static const char *frame_mark(const struct frame *frame, const struct write_options *options)
{
	if (frame->inlined && options->mark_inlined)
		return FOLDED_INLINED_MARK;
	if (frame->kind == FRAME_KERNEL && options->mark_kernel)
		return FOLDED_KERNEL_MARK;
	return frame->kind == FRAME_JIT && options->mark_jit ? FOLDED_JIT_MARK : "";
}

static uint32_t frame_label(struct writer *writer, uint32_t frame)
{
	const struct view *view = writer->view;
	uint32_t *label = &writer->label_of_frame.data[frame];
	if (*label == NO_ID) {
		strbuf_add(&writer->scratch, view->symbols.data[view_frame_symbol(view, frame)].name);
		strbuf_add(&writer->scratch,
			   str_from(frame_mark(&view->profile->frames.data[frame], writer->options)));
		*label = take_label(writer);
	}
	return *label;
}

static void add_process_label(struct strbuf *out, const struct profile *profile, const struct thread *thread)
{
	strbuf_add(out, profile_str(profile, thread_process_name(thread)));
	if (thread->pid != NO_PID || thread->tid != NO_PID)
		strbuf_join(out, "-", "%s", thread->pid == NO_PID ? "?" : cost_text(thread->pid, 0).digits);
}

static uint32_t thread_root(struct writer *writer, uint32_t thread)
{
	const struct view *view = writer->view;
	uint32_t *root = &writer->root_of_thread.data[thread];
	if (*root != NO_ID)
		return *root;
	if (writer->options->per_process && !view->options.per_thread)
		add_process_label(&writer->scratch, view->profile, &view->profile->threads.data[thread]);
	else
		thread_add_label(&writer->scratch, view->profile, thread, view->options.per_thread);
	*root = writer->scratch.len ? stacks_add(&writer->tree, EMPTY_STACK, take_label(writer))
				    : EMPTY_STACK;
	return *root;
}

static uint32_t place_stack(struct writer *writer, uint32_t root, uint32_t stack)
{
	const struct stack *stacks = writer->view->stacks->data;
	struct placement *placements = writer->placements.data;
	for (; stack != EMPTY_STACK && placements[stack].root != root; stack = stacks[stack].parent)
		vec_push(&writer->path, stack);
	uint32_t node = stack == EMPTY_STACK ? root : placements[stack].node;
	while (writer->path.len) {
		stack = vec_pop(&writer->path);
		node = stacks_add(&writer->tree, node, frame_label(writer, stacks[stack].frame));
		placements[stack] = (struct placement){root, node};
	}
	/* A line needs a frame. */
	return node == EMPTY_STACK ? stacks_add(&writer->tree, node, take_label(writer)) : node;
}

static void merge_tallies(struct writer *writer)
{
	const struct view *view = writer->view;
	stacks_init(&writer->tree);
	vec_resize(&writer->label_of_frame, view->profile->frames.len, 0xff);
	vec_resize(&writer->root_of_thread, view->profile->threads.len, 0xff);
	vec_resize(&writer->placements, view->stacks->len, 0xff);
	vec_foreach (tally, &view->tallies) {
		if (!tally->self)
			continue;
		uint32_t node = place_stack(writer, thread_root(writer, tally->thread), tally->stack);
		vec_resize(&writer->line_of_node, writer->tree.len, 0xff);
		uint32_t *line = &writer->line_of_node.data[node];
		if (*line == NO_ID)
			*line = (uint32_t)vec_push(&writer->costs, 0);
		writer->costs.data[*line] += tally->self;
	}
}

static cost_t node_cost(const struct writer *writer, uint32_t node)
{
	return writer->costs.data[writer->line_of_node.data[node]];
}

/* Key 2n is label n without its semicolon, and 2n+1 is the same with it. */
static struct str key_text(const struct strset *labels, uint32_t key)
{
	struct str label = labels->items.data[key / 2];
	return str_head(label, label.len - 1 + key % 2);
}

static int compare_keys(const void *left, const void *right, void *labels)
{
	struct str a = key_text(labels, *(const uint32_t *)left),
		   b = key_text(labels, *(const uint32_t *)right);
	int order = memcmp(a.ptr, b.ptr, a.len < b.len ? a.len : b.len);
	return order ? order : COMPARE(a.len, b.len);
}

static uint32_t entry_key(const struct writer *writer, uint32_t entry)
{
	return 2 * writer->tree.data[entry / 2].frame + entry % 2;
}

/* The entries that have something to show. */
static void list_entries(const struct writer *writer, id_vec *entries)
{
	AUTO(free) bool *has_children = xcalloc(writer->tree.len, sizeof *has_children);
	for (uint32_t node = (uint32_t)writer->tree.len; --node;) {
		has_children[writer->tree.data[node].parent] = true;
		if (has_children[node])
			vec_push(entries, 2 * node + 1);
		if (writer->line_of_node.data[node] != NO_ID && node_cost(writer, node))
			vec_push(entries, 2 * node);
	}
}

/* A counting sort by key. */
static void sort_entries(struct writer *writer, const id_vec *entries, id_vec *sorted)
{
	AUTO_VEC id_vec keys = {0}, places = {0};
	for (uint32_t key = 0; key < 2 * writer->labels.items.len; key++)
		vec_push(&keys, key);
	vec_sort(&keys, compare_keys, &writer->labels);
	vec_resize(&places, keys.len, 0);
	vec_foreach (entry, entries)
		places.data[entry_key(writer, *entry)]++;
	uint32_t end = 0;
	vec_foreach (key, &keys)
		places.data[*key] = end += places.data[*key];
	vec_resize(sorted, entries->len, 0);
	vec_foreach (entry, entries)
		sorted->data[--places.data[entry_key(writer, *entry)]] = *entry;
}

/* Links the entries of each node in the order of their keys. */
static void link_entries(struct writer *writer)
{
	AUTO_VEC id_vec entries = {0}, sorted = {0};
	list_entries(writer, &entries);
	sort_entries(writer, &entries, &sorted);
	vec_resize(&writer->first_entry, writer->tree.len, 0);
	vec_resize(&writer->next_entry, 2 * writer->tree.len, 0);
	while (sorted.len) {
		uint32_t entry = vec_pop(&sorted);
		uint32_t *first = &writer->first_entry.data[writer->tree.data[entry / 2].parent];
		writer->next_entry.data[entry] = *first;
		*first = entry;
	}
}

static struct str node_label(const struct writer *writer, uint32_t node)
{
	return writer->labels.items.data[writer->tree.data[node].frame];
}

static void add_line(const struct writer *writer, struct str callers, uint32_t node, struct strbuf *lines)
{
	strbuf_add(lines, callers);
	strbuf_add(lines, node_label(writer, node));
	vec_last(lines) = ' ';
	strbuf_add(lines, str_from(cost_text(node_cost(writer, node), writer->view->decimals).digits));
	strbuf_add_char(lines, '\n');
}

static void write_lines(const struct writer *writer, FILE *out)
{
	SCOPED(strbuf_deinit) struct strbuf callers = {0}, lines = {0};
	uint32_t parent = EMPTY_STACK, entry = writer->first_entry.data[parent];
	while (entry || parent != EMPTY_STACK) {
		if (!entry) {
			callers.len -= node_label(writer, parent).len;
			entry = writer->next_entry.data[2 * parent + 1];
			parent = writer->tree.data[parent].parent;
		} else if (entry % 2) {
			parent = entry / 2;
			strbuf_add(&callers, node_label(writer, parent));
			entry = writer->first_entry.data[parent];
		} else {
			add_line(writer, strbuf_str(&callers), entry / 2, &lines);
			entry = writer->next_entry.data[entry];
		}
		if (lines.len >= FLUSH_BYTES) {
			fwrite(lines.data, 1, lines.len, out);
			lines.len = 0;
		}
	}
	fwrite(strbuf_str(&lines).ptr, 1, lines.len, out);
}

struct error *folded_write(const struct view *view, const struct write_options *options, FILE *out)
{
	SCOPED(writer_deinit) struct writer writer = {.view = view, .options = options};
	merge_tallies(&writer);
	link_entries(&writer);
	write_lines(&writer, out);
	return NULL;
}
