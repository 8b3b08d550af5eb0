#include "render/html/context.h"

#include "profile/labels.h"
#include "render/html/packing.h"

void page_context_init(struct page_context *context, struct strset *strings, bool is_diff)
{
	*context = (struct page_context){.strings = strings, .is_diff = is_diff, .label_set_count = 1};
	pack(&context->label_rows, 0);
}

void page_context_deinit(struct page_context *context)
{
	strset_deinit(&context->threads);
	strset_deinit(&context->processes);
	strbuf_deinit(&context->label_rows);
}

static void pack_table(struct strbuf *numbers, const struct strset *rows)
{
	pack(numbers, (int64_t)rows->items.len);
	vec_foreach (row, &rows->items)
		strbuf_add(numbers, *row);
}

void page_context_pack(const struct page_context *context, struct strbuf *numbers)
{
	pack_table(numbers, &context->threads);
	pack_table(numbers, &context->processes);
	pack(numbers, context->label_set_count);
	strbuf_add(numbers, strbuf_str(&context->label_rows));
}

void context_import_init(struct context_import *import, struct page_context *context, const struct view *view)
{
	*import = (struct context_import){.context = context, .view = view};
	vec_resize(&import->label_sets, view->profile->label_sets.len, 0xff);
	import->label_sets.data[0] = 0;
}

void context_import_deinit(struct context_import *import)
{
	vec_deinit(&import->label_sets);
}

static void pack_text(struct context_import *import, struct strbuf *row, struct str text)
{
	pack(row, strset_add(import->context->strings, text));
}

static void pack_id(struct context_import *import, struct strbuf *row, int64_t id)
{
	pack_text(import, row,
		  id == NO_PID || import->context->is_diff ? STR("") : str_from(cost_text(id, 0).digits));
}

/* Columns: name, pid, tid, and a number that keeps apart those that are otherwise alike. */
uint32_t context_import_thread(struct context_import *import, uint32_t id)
{
	const struct profile *profile = import->view->profile;
	const struct thread *thread = &profile->threads.data[id];
	SCOPED(strbuf_deinit) struct strbuf row = {0};
	pack_text(import, &row, profile_str(profile, thread->name));
	pack_id(import, &row, thread->pid);
	pack_id(import, &row, thread->tid);
	pack(&row, import->context->is_diff ? 0 : id);
	return strset_add(&import->context->threads, strbuf_str(&row));
}

/* Columns: pid, command, cgroup, the time of its end or -1, and such a number. */
uint32_t context_import_process(struct context_import *import, uint32_t id, int64_t origin)
{
	const struct profile *profile = import->view->profile;
	const struct thread *thread = &profile->threads.data[id];
	SCOPED(strbuf_deinit) struct strbuf row = {0};
	pack_id(import, &row, thread->pid);
	pack_text(import, &row, profile_str(profile, view_command_of(import->view, id)));
	const struct process_info *process = &profile->processes.data[thread->process];
	pack_text(import, &row, profile_str(profile, process->cgroup));
	pack(&row, thread->process && process->end >= origin ? process->end - origin : -1);
	pack(&row, import->context->is_diff ? 0 : thread->process);
	return strset_add(&import->context->processes, strbuf_str(&row));
}

/* A set is its length, and for each label its name, its value, and whether that is a number. */
uint32_t context_import_labels(struct context_import *import, uint32_t id)
{
	if (import->label_sets.data[id] != NO_ID)
		return import->label_sets.data[id];
	const struct profile *profile = import->view->profile;
	const struct label_set *set = &profile->label_sets.data[id];
	if (!set->len)
		return import->label_sets.data[id] = 0;
	struct strbuf *rows = &import->context->label_rows;
	SCOPED(strbuf_deinit) struct strbuf value = {0};
	pack(rows, set->len);
	for (uint32_t i = set->first; i < set->first + set->len; i++, value.len = 0) {
		const struct label *label = &profile->labels.data[i];
		label_add_value(&value, profile, label);
		pack_text(import, rows, profile_str(profile, label->name));
		pack_text(import, rows, strbuf_str(&value));
		pack(rows, label->kind != LABEL_TEXT);
	}
	return import->label_sets.data[id] = import->context->label_set_count++;
}
