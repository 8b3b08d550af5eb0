#include <inttypes.h>

#include "analysis/annotate/annotation.h"
#include "analysis/annotate/disassembly.h"
#include "binary/binary.h"
#include "profile/names.h"
#include "resolve/naming/symbolizer.h"

/* One machine function, which is the listed function or holds inlined copies of it. */
struct host {
	struct annotation *annotation;
	uint32_t thread;
	uint64_t start, end;
	instruction_vec instructions;
	struct symbolizer symbolizer;
	struct symbol_query *places, *targets; /* one for each instruction */
};

static void host_deinit(struct host *host)
{
	vec_deinit(&host->instructions);
	symbolizer_deinit(&host->symbolizer);
	free(host->places);
}

static struct error *read_host(struct host *host, struct binary *binary)
{
	TRY(disassemble(binary_image(binary), host->start, host->end, &host->annotation->texts,
			&host->instructions));
	size_t count = host->instructions.len;
	host->places = xcalloc(2 * count, sizeof *host->places);
	host->targets = host->places + count;
	for (size_t i = 0; i < count; i++) {
		const struct instruction *instruction = &host->instructions.data[i];
		host->places[i].address = instruction->address;
		host->targets[i].address = instruction->target ? instruction->target : host->start;
	}
	symbolizer_init_for_binary(&host->symbolizer, binary);
	symbolizer_lookup(&host->symbolizer, host->places, 2 * count);
	return NULL;
}

static struct str shown_name(const struct view *view, const struct symbol_frame *frame)
{
	return view->options.full_names ? str_from(frame->name) : name_shorten(str_from(frame->name));
}

static bool is_listed(const struct annotation *annotation, const struct symbol_frame *frame)
{
	const struct view *view = annotation->view;
	const struct symbol *symbol = &view->symbols.data[annotation->options.symbol];
	return str_equal(shown_name(view, frame), symbol->bare_name) &&
	       (symbol->name.len == symbol->bare_name.len ||
		frame->declared_line == view->profile->functions.data[symbol->function].line);
}

/* The innermost frame of the listed function at a place, or NULL. */
static const struct symbol_frame *own_frame(const struct annotation *annotation,
					    const struct symbol_query *place)
{
	size_t count = annotation->view->options.no_inline ? place->frame_count > 0 : place->frame_count;
	for (size_t i = count; i-- > 0;)
		if (is_listed(annotation, &place->frames[i]))
			return &place->frames[i];
	return NULL;
}

static void add_host_heading(const struct host *host)
{
	const struct annotation *annotation = host->annotation;
	const struct symbol *symbol = &annotation->view->symbols.data[annotation->options.symbol];
	bool is_inlined = host->instructions.len && host->places[0].frame_count &&
			  !is_listed(annotation, host->places[0].frames);
	struct str name = is_inlined ? shown_name(annotation->view, host->places[0].frames) : symbol->name;
	AUTO(free)
	char *heading = xasprintf("%s%.*s at 0x%" PRIx64, is_inlined ? "inlined in " : "", STR_ARG(name),
				  host->start);
	annotation_add_heading(host->annotation, host->thread, heading);
}

static struct str instruction_text(const struct host *host, size_t index)
{
	const struct instruction *instruction = &host->instructions.data[index];
	const struct symbol_query *target = &host->targets[index];
	if ((target->address >= host->start && target->address < host->end) || !target->frame_count)
		return str_from(instruction->text);
	AUTO(free)
	char *text = xasprintf("%s <%.*s>", instruction->text,
			       STR_ARG(shown_name(host->annotation->view, target->frames)));
	return annotation_keep_text(host->annotation, str_from(text));
}

/* Takes the rows that fall within `instruction` from the front of the sorted ones that are left. */
static bool take_costs(struct annotation_entry *entry, const struct instruction *instruction,
		       const struct cost_row **row, const struct cost_row *end)
{
	const struct cost_row *first = *row;
	for (; *row < end && (*row)->thread == entry->thread && (*row)->address < instruction->end; ++*row) {
		entry->self += (*row)->self;
		entry->total += (*row)->total;
	}
	return *row > first;
}

static void add_host(const struct host *host, const struct cost_row **row, const struct cost_row *end)
{
	struct annotation *annotation = host->annotation;
	add_host_heading(host);
	uint64_t shown_place = 0;
	for (size_t i = 0, next = 0; i < host->instructions.len; i++) {
		const struct instruction *instruction = &host->instructions.data[i];
		const struct symbol_frame *frame = own_frame(annotation, &host->places[i]);
		struct annotation_entry entry = {
			.kind = ENTRY_INSTRUCTION, .thread = host->thread, .address = instruction->address};
		if (!take_costs(&entry, instruction, row, end) && !frame && host->places[i].frame_count)
			continue;
		if (next && i > next)
			vec_push(&annotation->entries,
				 (struct annotation_entry){.kind = ENTRY_GAP, .thread = host->thread});
		next = i + 1;
		if (frame && frame->line) {
			uint32_t file =
				strset_find(&annotation->view->profile->strings, str_from(frame->file));
			entry.file = file == NO_ID ? 0 : file;
			entry.line = frame->line;
		}
		if (entry.line && id_pair(entry.file, entry.line) != shown_place)
			annotation_add_line(annotation, host->thread, entry.file, entry.line);
		shown_place = id_pair(entry.file, entry.line);
		entry.text = instruction_text(host, i);
		vec_push(&annotation->entries, entry);
	}
}

/* So that no cost is dropped in silence. */
static void add_undecoded(struct annotation *annotation, const struct cost_row *row)
{
	vec_push(&annotation->entries, (struct annotation_entry){.kind = ENTRY_INSTRUCTION,
								 .self = row->self,
								 .total = row->total,
								 .thread = row->thread,
								 .address = row->address,
								 .text = STR("(not in any known function)")});
}

static struct error *add_hosts(struct annotation *annotation, struct binary *binary,
			       const struct cost_table *table)
{
	const struct cost_row *row = table->rows.data, *end = row + table->rows.len;
	while (row < end) {
		const struct cost_row *first = row;
		SCOPED(host_deinit) struct host host = {.annotation = annotation, .thread = row->thread};
		if (binary_function_range(binary, row->address, &host.start, &host.end)) {
			TRY(read_host(&host, binary));
			if (host.instructions.len && row->address < vec_last(&host.instructions).end)
				add_host(&host, &row, end);
		}
		if (row == first)
			add_undecoded(annotation, row++);
	}
	return NULL;
}

struct error *annotation_add_assembly(struct annotation *annotation)
{
	const struct profile *profile = annotation->view->profile;
	const struct symbol *symbol = &annotation->view->symbols.data[annotation->options.symbol];
	SCOPED(cost_table_deinit) struct cost_table table;
	annotation_costs(annotation, BY_ADDRESS, &table);
	if (!symbol->module || !table.rows.len || !vec_last(&table.rows).address)
		return error_new("cannot disassemble %.*s: the profile has no addresses for it",
				 STR_ARG(symbol->name));
	const struct module *module = &profile->modules.data[symbol->module];
	if (module->state == MODULE_MISSING || module->state == MODULE_UNEXAMINED)
		return error_new("cannot disassemble %.*s: its addresses were not resolved against %s",
				 STR_ARG(symbol->name), profile_string(profile, module->path));
	AUTO(binary_destroy)
	struct binary *binary = binary_for_module(annotation->options.binaries, profile, module);
	const struct image *image = binary_image(binary);
	if (!image || image->is_debug_only)
		return error_new("cannot disassemble %.*s: %s is missing or has been rebuilt\n"
				 "--debug-dir or --sysroot can say where the recorded build is",
				 STR_ARG(symbol->name), profile_string(profile, module->path));
	return add_hosts(annotation, binary, &table);
}
