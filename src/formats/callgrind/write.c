/*
 * Readers take a function's inclusive cost to be the sum of the calls to it. So a call carries its cost only
 * where the callee is not on the stack already, and an invented root calls the outermost frames.
 */
#include <ctype.h>
#include <inttypes.h>
#include <sys/param.h>

#include "base/map.h"
#include "formats/callgrind/callgrind.h"
#include "formats/export.h"
#include "formats/ledger.h"

/* One line of costs. Functions are the view's symbols, then the root, then one for each thread. */
struct entry {
	uint32_t function;
	uint32_t frame;	 /* 0 in the root and in threads */
	uint32_t callee; /* NO_ID for the function's own cost */
	uint32_t number; /* of its costs */
	uint64_t calls;
};

struct writer {
	const struct view *view;
	FILE *out;
	struct ledger ledger;
	struct symbol_place *sources;
	bool has_addresses;
	struct map index; /* of the entries */
	VEC(struct entry) entries;
	VEC(cost_t) costs;
	struct map objects, files, functions; /* the names that have been written */
};

static void writer_deinit(struct writer *writer)
{
	ledger_deinit(&writer->ledger);
	free(writer->sources);
	map_deinit(&writer->index);
	vec_deinit(&writer->entries);
	vec_deinit(&writer->costs);
	map_deinit(&writer->objects);
	map_deinit(&writer->files);
	map_deinit(&writer->functions);
}

static void add_costs(cost_t *sums, const cost_t *costs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		sums[i] += costs[i];
}

/* `costs` may be NULL. */
static void add_entry(struct writer *writer, struct entry entry, const cost_t *costs)
{
	const struct profile *profile = writer->view->profile;
	size_t width = writer->ledger.columns.len;
	uint32_t site = entry.frame ? entry.frame : (uint32_t)profile->frames.len + entry.function;
	entry.number = map_number(&writer->index, id_pair(site, entry.callee));
	if (entry.number == writer->entries.len) {
		vec_push(&writer->entries, entry);
		vec_resize(&writer->costs, writer->entries.len * width, 0);
		writer->has_addresses |= profile->frames.data[entry.frame].address != 0;
	} else {
		writer->entries.data[entry.number].calls += entry.calls;
	}
	if (costs)
		add_costs(&writer->costs.data[entry.number * width], costs, width);
}

/* For each stack of the view. */
struct subtrees {
	uint32_t *symbols, *outermost_symbols;
	bool *is_used;
	uint64_t *calls;
	cost_t *costs;
};

static void subtrees_init(struct subtrees *subtrees, const struct view *view, size_t width)
{
	size_t count = view->stacks->len;
	*subtrees = (struct subtrees){.symbols = xcalloc(count, sizeof(uint32_t)),
				      .outermost_symbols = xcalloc(count, sizeof(uint32_t)),
				      .is_used = xcalloc(count, sizeof(bool)),
				      .calls = xcalloc(count, sizeof(uint64_t)),
				      .costs = xcalloc(count, width * sizeof(cost_t))};
	for (size_t i = 1; i < count; i++) {
		struct stack stack = view->stacks->data[i];
		subtrees->symbols[i] = view_frame_symbol(view, stack.frame);
		subtrees->outermost_symbols[i] = stack.parent == EMPTY_STACK
							 ? subtrees->symbols[i]
							 : subtrees->outermost_symbols[stack.parent];
	}
}

static void subtrees_deinit(struct subtrees *subtrees)
{
	free(subtrees->symbols);
	free(subtrees->outermost_symbols);
	free(subtrees->is_used);
	free(subtrees->calls);
	free(subtrees->costs);
}

static void collect_row(struct writer *writer, struct subtrees *subtrees, size_t row)
{
	const struct view *view = writer->view;
	const struct tally *tally = &writer->ledger.rows.data[row];
	const cost_t *costs = ledger_costs(&writer->ledger, row);
	size_t width = writer->ledger.columns.len;
	bool is_empty = tally->stack == EMPTY_STACK;
	struct stack stack = is_empty ? (struct stack){0} : view->stacks->data[tally->stack];
	add_entry(writer,
		  (struct entry){
			  .function = subtrees->symbols[tally->stack], .frame = stack.frame, .callee = NO_ID},
		  costs);
	uint32_t root = (uint32_t)view->symbols.len + (view->options.per_thread ? 1 + tally->thread : 0);
	add_entry(writer,
		  (struct entry){.function = root,
				 .callee = subtrees->outermost_symbols[tally->stack],
				 .calls = stack.parent == EMPTY_STACK ? tally->calls : 0},
		  costs);
	subtrees->is_used[tally->stack] = true;
	subtrees->calls[tally->stack] += tally->calls;
	add_costs(&subtrees->costs[tally->stack * width], costs, width);
}

static void collect_entries(struct writer *writer)
{
	const struct view *view = writer->view;
	const struct stack *stacks = view->stacks->data;
	size_t width = writer->ledger.columns.len;
	SCOPED(subtrees_deinit) struct subtrees subtrees;
	subtrees_init(&subtrees, view, width);
	for (size_t row = 0; row < writer->ledger.rows.len; row++)
		collect_row(writer, &subtrees, row);

	AUTO(free)
	bool *is_outermost = stacks_find_outermost(view->stacks, subtrees.symbols, view->symbols.len);
	for (size_t i = view->stacks->len - 1; i > EMPTY_STACK; i--) {
		uint32_t caller = stacks[i].parent;
		if (!subtrees.is_used[i] || caller == EMPTY_STACK)
			continue;
		subtrees.is_used[caller] = true;
		add_costs(&subtrees.costs[caller * width], &subtrees.costs[i * width], width);
		add_entry(writer,
			  (struct entry){.function = subtrees.symbols[caller],
					 .frame = stacks[caller].frame,
					 .callee = subtrees.symbols[i],
					 .calls = subtrees.calls[i]},
			  is_outermost[i] ? &subtrees.costs[i * width] : NULL);
	}
}

static int compare_entries(const void *left, const void *right, void *context)
{
	(void)context;
	const struct entry *a = left, *b = right;
	return COMPARE(id_pair(a->function, a->number), id_pair(b->function, b->number));
}

/* A name is spelled out once, and is a number after that. */
static void write_name(FILE *out, const char *key, struct map *written, uint32_t id, struct str name)
{
	size_t known = written->entries.len;
	uint32_t number = map_number(written, id);
	if (number < known)
		fprintf(out, "%s=(%u)\n", key, number + 1);
	else
		fprintf(out, "%s=(%u) %.*s\n", key, number + 1, STR_ARG(name.len ? name : STR("???")));
}

static struct symbol_place source_of(const struct writer *writer, uint32_t function)
{
	return function < writer->view->symbols.len ? writer->sources[function] : (struct symbol_place){0};
}

static void write_function(struct writer *writer, uint32_t function, bool is_callee)
{
	const struct view *view = writer->view;
	const struct profile *profile = view->profile;
	SCOPED(strbuf_deinit) struct strbuf label = {0};
	struct symbol symbol = {.name = function ? STR(CALLGRIND_ROOT) : STR(NO_FRAMES_NAME)};
	if (function > view->symbols.len) {
		thread_add_label(&label, profile, function - (uint32_t)view->symbols.len - 1, true);
		symbol.name = label.len ? strbuf_str(&label) : symbol.name;
	} else if (function && function < view->symbols.len) {
		symbol = view->symbols.data[function];
	}
	uint32_t file = source_of(writer, function).file;
	write_name(writer->out, is_callee ? "cob" : "ob", &writer->objects, symbol.module,
		   profile_str(profile, profile->modules.data[symbol.module].path));
	write_name(writer->out, is_callee ? "cfi" : "fl", &writer->files, file, profile_str(profile, file));
	write_name(writer->out, is_callee ? "cfn" : "fn", &writer->functions, function, symbol.name);
}

static void write_costs(const struct writer *writer, const cost_t *costs)
{
	for (size_t i = 0; i < writer->ledger.columns.len; i++)
		fprintf(writer->out, " %s", cost_text(costs[i], 0).digits);
	fputc('\n', writer->out);
}

static void write_entry(struct writer *writer, const struct entry *entry)
{
	const struct frame *frame = &writer->view->profile->frames.data[entry->frame];
	if (entry->callee != NO_ID) {
		write_function(writer, entry->callee, true);
		/* callgrind_annotate takes the cost of no calls for the caller's own. */
		fprintf(writer->out, "calls=%" PRIu64 " %s%u\n", MAX(entry->calls, 1),
			writer->has_addresses ? "0 " : "", source_of(writer, entry->callee).line);
	}
	if (writer->has_addresses)
		fprintf(writer->out, "0x%" PRIx64 " ", frame->address);
	struct symbol_place source = source_of(writer, entry->function);
	fprintf(writer->out, "%u", export_line(&source, frame));
	write_costs(writer, &writer->costs.data[entry->number * writer->ledger.columns.len]);
}

/* An event's short name is an identifier, and no other event's. */
static void write_events(const struct writer *writer)
{
	SCOPED(strset_deinit) struct strset taken = {0};
	SCOPED(strbuf_deinit) struct strbuf name = {0};
	vec_foreach (column, &writer->ledger.columns) {
		name.len = 0;
		if (!isalpha((unsigned char)column->name[0]))
			strbuf_add(&name, STR("event_"));
		for (const char *c = column->name; *c; c++)
			strbuf_add_char(&name, isalnum((unsigned char)*c) ? *c : '_');
		while (strset_find(&taken, strbuf_str(&name)) != NO_ID)
			strbuf_printf(&name, "_%zu", taken.items.len);
		strset_add(&taken, strbuf_str(&name));
		fprintf(writer->out, "event: %s : %s (%s)\n", strbuf_cstr(&name), column->name, column->unit);
	}
	fputs("events:", writer->out);
	vec_foreach (event, &taken.items)
		fprintf(writer->out, " %s", event->ptr);
	fputc('\n', writer->out);
}

static void write_header(const struct writer *writer)
{
	const struct profile *profile = writer->view->profile;
	fputs("# callgrind format\nversion: 1\ncreator: " EXPORTER "-" CAIRN_VERSION "\n", writer->out);
	if (profile->command)
		fprintf(writer->out, "cmd: %s\n", profile_string(profile, profile->command));
	if (!writer->view->is_trace)
		fputs("desc: " CALLGRIND_UNCOUNTED "\n", writer->out);
	fprintf(writer->out, "positions: %sline\n", writer->has_addresses ? "instr " : "");
	write_events(writer);
}

struct error *callgrind_write(const struct view *view, const struct write_options *options, FILE *out)
{
	(void)options;
	SCOPED(writer_deinit)
	struct writer writer = {.view = view, .out = out, .sources = export_sources(view)};
	ledger_init(&writer.ledger, view);
	collect_entries(&writer);
	vec_foreach (cost, &writer.costs)
		if (*cost < 0)
			return export_negative_error("callgrind");
	AUTO(free) cost_t *totals = xcalloc(writer.ledger.columns.len, sizeof *totals);
	for (size_t row = 0; row < writer.ledger.rows.len; row++)
		add_costs(totals, ledger_costs(&writer.ledger, row), writer.ledger.columns.len);

	write_header(&writer);
	fputs("summary:", out);
	write_costs(&writer, totals);
	vec_sort(&writer.entries, compare_entries, NULL);
	vec_foreach (entry, &writer.entries) {
		if (entry == writer.entries.data || entry->function != entry[-1].function) {
			fputc('\n', out);
			write_function(&writer, entry->function, false);
		}
		write_entry(&writer, entry);
	}
	fputs("\ntotals:", out);
	write_costs(&writer, totals);
	return NULL;
}
