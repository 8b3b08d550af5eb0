#include "capture/bpf/reassembly.h"

#include "capture/bpf/protocol.h"

_Static_assert(WIRE_REGISTERS == SNAPSHOT_REGISTERS, "a header holds a snapshot's registers");
_Static_assert((int)WIRE_KIND_SAMPLE == RECORD_SAMPLE && (int)WIRE_KIND_STACK == RECORD_STACK &&
		       (int)WIRE_KIND_EXEC == RECORD_EXEC && (int)WIRE_KIND_OWN == RECORD_OWN,
	       "kinds are copied as they are");

/* The struct at the cursor, which is 8-byte aligned as a ring's entries are, or NULL if it is cut short. */
#define TAKE_STRUCT(cursor, type) ((const type *)take_bytes(cursor, sizeof(type)))

static const void *take_bytes(struct cursor *entry, size_t size)
{
	struct str bytes = cursor_bytes(entry, size);
	return entry->failed ? NULL : bytes.ptr;
}

void reassembly_deinit(struct reassembly *reassembly)
{
	vec_foreach (assembly, &reassembly->open)
		free(assembly->record);
	vec_deinit(&reassembly->open);
}

static void set_origin(struct record *record, const struct wire_origin *origin, const writer_vec *writers)
{
	record->source = writers->data[origin->writer];
	record->kind = origin->kind;
	record->time = (int64_t)origin->time;
	record->pid = (int32_t)origin->pid;
	record->tid = (int32_t)origin->tid;
	record->cpu = origin->cpu;
}

static void set_user_state(struct record *record, const struct wire_header *header)
{
	record->end = header->user == WIRE_USER_NONE	  ? END_KERNEL_ONLY
		      : header->user == WIRE_USER_UNSAVED ? END_NO_USER_STACK
							  : END_UNKNOWN;
	record->guessed_bytes = header->user == WIRE_USER_GUESSED ? header->stack_bytes : 0;
	memcpy(record->snapshot.registers, header->registers, sizeof header->registers);
	record->snapshot.known = header->known;
	record->snapshot.pc = header->pc;
	record->snapshot.is_32_bit = header->is_32_bit;
	record->snapshot.is_costly = header->is_costly;
	if (header->knows_goroutine)
		record->snapshot.goroutine =
			(struct goroutine){true, header->goroutine_pc, header->goroutine_sp};
	record->snapshot.may_join = true;
}

/* A record without a stack, which may use the margin of side-band records. */
static void add_bare(const struct reassembly *reassembly, const struct wire_origin *origin,
		     struct str payload, struct record_batch *batch)
{
	struct record *record = record_batch_reserve_side_band(batch, payload.len);
	if (!record)
		return;
	set_origin(record, origin, reassembly->writers);
	record->end = END_NO_USER_STACK;
	record_add_payload(record, PAYLOAD_OWN, payload);
	record_batch_add(batch, record);
}

static bool add_header(struct reassembly *reassembly, struct cursor *entry, struct record_batch *batch)
{
	const struct wire_header *header = TAKE_STRUCT(entry, struct wire_header);
	if (!header || header->origin.writer >= reassembly->writers->len ||
	    header->kernel_frames > WIRE_KERNEL_FRAMES || header->bytes > reassembly->most_bytes ||
	    header->pieces > reassembly->most_bytes / sizeof(struct wire_piece))
		return false;
	bool is_sample = header->origin.kind != WIRE_KIND_STACK && header->origin.kind != WIRE_KIND_EXEC;
	if (!is_sample && record_batch_is_full(batch)) {
		add_bare(reassembly, &header->origin, STR(""), batch);
		return true;
	}
	struct record *record =
		record_batch_reserve(batch, header->kernel_frames, header->pieces, header->bytes);
	if (!record)
		return true;
	set_origin(record, &header->origin, reassembly->writers);
	record->event_id = header->event_id;
	record->cgroup_id = header->cgroup_id;
	record->period = header->period;
	record->passed_over = header->passed_over;
	record_set_kernel_chain(record, header->kernel, header->kernel_frames);
	set_user_state(record, header);
	if (header->pieces)
		vec_push(&reassembly->open, (struct assembly){record, header->tag.sequence, header->pieces});
	else
		record_batch_add(batch, record);
	return true;
}

static bool fill(struct record *record, struct cursor *entry)
{
	const struct wire_piece *piece = TAKE_STRUCT(entry, struct wire_piece);
	struct str bytes = cursor_bytes(entry, piece ? piece->size : 0);
	if (!piece || entry->failed || bytes.len > WIRE_PIECE_BYTES)
		return false;
	if (piece->tag.type == WIRE_STACK)
		return record_add_stack(record, piece->address, bytes);
	return piece->payload < PAYLOAD_TYPE_COUNT && record_add_payload(record, piece->payload, bytes);
}

/* A piece without a header belongs to a sample that was dropped, and counted then. */
static bool add_piece(struct reassembly *reassembly, uint32_t sequence, struct cursor *entry,
		      struct record_batch *batch)
{
	vec_foreach (assembly, &reassembly->open) {
		if (assembly->sequence != sequence)
			continue;
		bool is_sound = fill(assembly->record, entry);
		if (is_sound && --assembly->pieces_left)
			return true;
		if (is_sound) {
			record_batch_add(batch, assembly->record);
		} else {
			record_batch_release(batch, assembly->record);
			free(assembly->record);
		}
		*assembly = vec_pop(&reassembly->open);
		return is_sound;
	}
	return true;
}

static bool add_event(const struct reassembly *reassembly, struct cursor *entry, struct record_batch *batch)
{
	const struct wire_event *event = TAKE_STRUCT(entry, struct wire_event);
	if (!event || event->origin.writer >= reassembly->writers->len)
		return false;
	add_bare(reassembly, &event->origin, cursor_bytes(entry, entry->left), batch);
	return true;
}

static bool add_entry(struct reassembly *reassembly, struct cursor *entry, struct record_batch *batch)
{
	struct cursor ahead = *entry;
	const struct wire_tag *tag = TAKE_STRUCT(&ahead, struct wire_tag);
	switch (tag ? tag->type : UINT32_MAX) {
	case WIRE_HEADER:
		return add_header(reassembly, entry, batch);
	case WIRE_STACK:
	case WIRE_PAYLOAD:
		return add_piece(reassembly, tag->sequence, entry, batch);
	case WIRE_EVENT:
		return add_event(reassembly, entry, batch);
	default:
		return false;
	}
}

void reassembly_add(struct reassembly *reassembly, struct str entry, struct record_batch *batch)
{
	struct cursor cursor = cursor_over("BPF ring", entry, 0);
	if (!add_entry(reassembly, &cursor, batch))
		__atomic_add_fetch(&batch->dropped, 1, __ATOMIC_RELAXED);
}
