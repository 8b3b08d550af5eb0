#include "capture/stream/record.h"

struct record *record_create(size_t kernel_frames, size_t pieces, size_t bytes)
{
	size_t size = sizeof(struct record) + pieces * sizeof(struct stack_piece) +
		      kernel_frames * sizeof(uint64_t) + bytes;
	struct record *record = xmalloc(size);
	*record = (struct record){.size = size,
				  .snapshot.pieces = record->pieces,
				  .most_pieces = pieces,
				  .unused = (char *)(record->pieces + pieces)};
	return record;
}

static bool fits(const struct record *record, size_t size)
{
	return size <= (size_t)((const char *)record + record->size - record->unused);
}

static struct str keep_bytes(struct record *record, struct str bytes)
{
	struct str kept = {record->unused, bytes.len};
	if (bytes.len)
		record->unused = mempcpy(record->unused, bytes.ptr, bytes.len);
	return kept;
}

bool record_set_kernel_chain(struct record *record, const void *addresses, size_t count)
{
	if (!fits(record, count * sizeof(uint64_t)))
		return false;
	struct str kept = keep_bytes(record, (struct str){addresses, count * sizeof(uint64_t)});
	record->kernel = (struct address_chain){(const uint64_t *)kept.ptr, count};
	return true;
}

bool record_add_stack(struct record *record, uint64_t address, struct str bytes)
{
	size_t count = record->snapshot.piece_count;
	struct stack_piece *last = count ? &record->pieces[count - 1] : NULL;
	bool continues =
		last && last->address + last->bytes.len == address && str_end(last->bytes) == record->unused;
	if (!fits(record, bytes.len) || (!continues && count == record->most_pieces))
		return false;
	struct str kept = keep_bytes(record, bytes);
	if (continues)
		last->bytes.len += kept.len;
	else
		record->pieces[record->snapshot.piece_count++] = (struct stack_piece){address, kept};
	return true;
}

bool record_add_payload(struct record *record, enum payload_type type, struct str bytes)
{
	struct str *payload = &record->payloads[type];
	if (!fits(record, bytes.len) || (payload->len && str_end(*payload) != record->unused))
		return false;
	struct str kept = keep_bytes(record, bytes);
	*payload = (struct str){kept.ptr - payload->len, payload->len + kept.len};
	return true;
}

void record_set_side_band(struct record *record, const struct perf_record *side_band)
{
	struct str body = {side_band->body.at, side_band->body.left};
	record->kind = RECORD_SIDE_BAND;
	record->side_band = *side_band;
	record->side_band.body =
		cursor_over("perf ring", keep_bytes(record, fits(record, body.len) ? body : STR("")), 0);
}

void record_lend_user_stack(const struct record *record, struct raw_sample *sample)
{
	sample->end = record->end;
	sample->script_payload = record->payloads[PAYLOAD_SCRIPT];
	if (record->end == END_UNKNOWN)
		sample->snapshot = &record->snapshot;
	else if (record->end == END_OTHER_CPU)
		sample->user = (struct address_chain){&record->snapshot.pc, 1};
}

static bool has_room(struct record_batch *batch, size_t budget, uint64_t *dropped)
{
	if (__atomic_load_n(&batch->in_use, __ATOMIC_RELAXED) < budget)
		return true;
	__atomic_add_fetch(dropped, 1, __ATOMIC_RELAXED);
	return false;
}

static struct record *charge(struct record_batch *batch, struct record *record)
{
	__atomic_add_fetch(&batch->in_use, record->size, __ATOMIC_RELAXED);
	return record;
}

bool record_batch_is_full(const struct record_batch *batch)
{
	return __atomic_load_n(&batch->in_use, __ATOMIC_RELAXED) >= batch->budget;
}

struct record *record_batch_reserve(struct record_batch *batch, size_t kernel_frames, size_t pieces,
				    size_t bytes)
{
	return has_room(batch, pieces ? batch->budget : batch->budget / 8 * 9, &batch->dropped)
		       ? charge(batch, record_create(kernel_frames, pieces, bytes))
		       : NULL;
}

struct record *record_batch_reserve_side_band(struct record_batch *batch, size_t bytes)
{
	return has_room(batch, batch->budget / 4 * 5, &batch->dropped_side_band)
		       ? charge(batch, record_create(0, 0, bytes))
		       : NULL;
}

void record_batch_add(struct record_batch *batch, struct record *record)
{
	record->order = batch->arrivals++;
	vec_push(&batch->records, record);
}

void record_batch_release(struct record_batch *batch, const struct record *record)
{
	__atomic_sub_fetch(&batch->in_use, record->size, __ATOMIC_RELAXED);
}
