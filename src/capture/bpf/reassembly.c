#include "capture/bpf/reassembly.h"

#include <linux/perf_event.h>

#include "capture/bpf/protocol.h"

void reassembly_deinit(struct reassembly *reassembly)
{
	vec_foreach (assembly, &reassembly->open)
		free(assembly->record);
	vec_deinit(&reassembly->open);
}

static struct record *record_from_header(const struct wire_header *header, struct record_batch *batch)
{
	struct record *record =
		record_batch_reserve(batch, header->kernel_frames, header->pieces, header->tag.size);
	if (!record)
		return NULL;
	record->kind = header->event_id ? RECORD_SAMPLE : RECORD_STACK;
	record->time = (int64_t)header->tag.time;
	record->event_id = header->event_id;
	record->pid = (int32_t)header->pid;
	record->tid = (int32_t)header->tid;
	record->cpu = header->cpu;
	record->period = header->period;
	record->passed_over = header->passed_over;
	/* For a precise event the kernel hands over perf's own chain, which starts with a context marker. */
	size_t markers = header->kernel_frames && header->kernel[0] >= PERF_CONTEXT_MAX;
	record_set_kernel_chain(record, header->kernel + markers, header->kernel_frames - markers);

	record->end = header->user == WIRE_USER_NONE	 ? END_KERNEL_ONLY
		      : header->user == WIRE_USER_32_BIT ? END_OTHER_CPU
							 : END_UNKNOWN;
	record->guessed_bytes = header->user == WIRE_USER_GUESSED ? header->tag.size : 0;
	memcpy(record->snapshot.registers, header->registers, sizeof header->registers);
	record->snapshot.known = (UINT64_C(1) << WIRE_REGISTERS) - 1;
	record->snapshot.pc = header->registers[WIRE_REGISTERS - 1];
	record->snapshot.may_join = true;
	return record;
}

static void add_header(struct reassembly *reassembly, const struct wire_header *header,
		       struct record_batch *batch)
{
	struct record *record = record_from_header(header, batch);
	if (record && header->pieces)
		vec_push(&reassembly->open, (struct assembly){record, header->pieces});
	else if (record)
		record_batch_add(batch, record);
}

/* A piece without a header belongs to a sample that was dropped, and counted then. */
static void add_piece(struct reassembly *reassembly, const struct wire_piece *piece,
		      struct record_batch *batch)
{
	vec_foreach (assembly, &reassembly->open) {
		if (assembly->record->time != (int64_t)piece->tag.time)
			continue;
		record_add_stack(assembly->record, piece->address,
				 (struct str){piece->bytes, piece->tag.size});
		if (--assembly->pieces_left == 0) {
			record_batch_add(batch, assembly->record);
			*assembly = vec_pop(&reassembly->open);
		}
		return;
	}
}

void reassembly_add(struct reassembly *reassembly, const void *entry, struct record_batch *batch)
{
	const struct wire_tag *tag = entry;
	if (tag->kind == WIRE_HEADER)
		add_header(reassembly, entry, batch);
	else
		add_piece(reassembly, entry, batch);
}
