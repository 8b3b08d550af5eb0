#include "formats/ctf/decode/streams.h"

#include <dirent.h>
#include <errno.h>

#include "base/cursor.h"
#include "base/file_limit.h"
#include "base/map.h"
#include "base/overwrite.h"
#include "formats/ctf/decode/babeltrace.h"
#include "formats/ctf/decode/decoder.h"
#include "formats/ctf/decode/earliest.h"
#include "formats/ctf/decode/salvage.h"

enum { READ_BYTES = 64 << 10 };

struct known_kind {
	struct ctf_kind *kind;
	uint32_t number; /* NO_ID until its first event has had its turn */
};

/* What one worker sends. */
struct run {
	struct head head;
	int pipe;
	struct strbuf buffer;
	size_t used;
	struct wire_header header; /* of the last record, as `body` is */
	struct str body;
	VEC(char *) files;
	id_vec kinds; /* into those of the merge */
};

struct merge {
	const struct ctf_listener *listener;
	const char *name;
	VEC(struct run) runs;
	head_heap heap;
	struct map kind_index;
	VEC(struct known_kind) kinds;
	uint32_t kinds_delivered;
};

static void merge_deinit(struct merge *merge)
{
	vec_foreach (run, &merge->runs) {
		strbuf_deinit(&run->buffer);
		vec_foreach (file, &run->files)
			free(*file);
		vec_deinit(&run->files);
		vec_deinit(&run->kinds);
	}
	vec_foreach (known, &merge->kinds)
		ctf_kind_destroy(known->kind);
	vec_deinit(&merge->runs);
	vec_deinit(&merge->heap);
	map_deinit(&merge->kind_index);
	vec_deinit(&merge->kinds);
}

static bool refill(struct run *run, size_t size)
{
	struct strbuf *buffer = &run->buffer;
	vec_reserve(buffer, 0);
	buffer->len -= run->used;
	memmove(buffer->data, buffer->data + run->used, buffer->len);
	run->used = 0;
	while (buffer->len < size) {
		vec_reserve(buffer, READ_BYTES);
		ssize_t got = TEMP_FAILURE_RETRY(
			read(run->pipe, buffer->data + buffer->len, buffer->cap - buffer->len));
		if (got <= 0)
			return false;
		buffer->len += (size_t)got;
	}
	return true;
}

/* NULL if the pipe ends first. The bytes last until the next call. */
static const char *take_bytes(struct run *run, size_t size)
{
	if (run->buffer.len - run->used < size && !refill(run, size))
		return NULL;
	run->used += size;
	return run->buffer.data + run->used - size;
}

static bool read_record(struct run *run)
{
	const char *header = take_bytes(run, sizeof run->header);
	if (!header)
		return false;
	memcpy(&run->header, header, sizeof run->header);
	run->body = (struct str){take_bytes(run, run->header.size), run->header.size};
	return run->body.ptr;
}

static void add_kind(struct merge *merge, struct run *run, struct cursor body)
{
	uint32_t index = map_number(&merge->kind_index, cursor_u64(&body));
	if (index == merge->kinds.len)
		vec_push(&merge->kinds,
			 (struct known_kind){ctf_kind_create(cursor_bytes(&body, body.left)), NO_ID});
	vec_push(&run->kinds, index);
}

static void take_notice(struct merge *merge, struct run *run)
{
	const struct ctf_listener *listener = merge->listener;
	struct cursor body = cursor_over("", run->body, 0);
	if (run->header.type == WIRE_STREAM) {
		vec_push(&run->files, xstrndup(run->body.ptr, run->body.len));
	} else if (run->header.type == WIRE_KIND) {
		add_kind(merge, run, body);
	} else if (run->header.type == WIRE_LOSS) {
		int64_t to = (int64_t)cursor_u64(&body);
		listener->loss(listener->context, cursor_u64(&body), run->header.time, to);
	} else {
		listener->failure(listener->context, error_new("%.*s", STR_ARG(run->body)), run->header.time);
	}
}

/* Moves on to the run's next event. False if it has no more. */
static bool advance(struct merge *merge, struct run *run)
{
	const struct wire_header *header = &run->header;
	while (read_record(run)) {
		if (header->type == WIRE_END)
			return false;
		if (header->type < WIRE_EVENT) {
			take_notice(merge, run);
			continue;
		}
		if (header->type - WIRE_EVENT >= run->kinds.len || header->stream >= run->files.len)
			break;
		run->head = (struct head){header->time, run->files.data[header->stream]};
		return true;
	}
	merge->listener->failure(merge->listener->context,
				 error_new("%s: a process that decodes it has died", merge->name),
				 run->head.time);
	return false;
}

static struct error *deliver(struct merge *merge, const struct run *run)
{
	struct known_kind *known = &merge->kinds.data[run->kinds.data[run->header.type - WIRE_EVENT]];
	if (known->number == NO_ID)
		known->number = merge->kinds_delivered++;
	struct ctf_event event = {known->kind, run->body, known->kind->name, known->number, run->head.time};
	return merge->listener->event(merge->listener->context, &event);
}

static struct error *merge_runs(const struct decoder *decoder, const char *name,
				const struct ctf_listener *listener)
{
	SCOPED(merge_deinit) struct merge merge = {.listener = listener, .name = name};
	vec_foreach (pipe, &decoder->pipes)
		vec_push(&merge.runs, (struct run){.head.time = INT64_MIN, .pipe = *pipe});
	vec_foreach (run, &merge.runs)
		if (advance(&merge, run))
			vec_push(&merge.heap, &run->head);
	earliest_arrange(&merge.heap);
	while (merge.heap.len) {
		struct run *run = (struct run *)merge.heap.data[0];
		TRY(deliver(&merge, run));
		earliest_moved(&merge.heap, advance(&merge, run));
	}
	return NULL;
}

/* `opened` tells a failure to open the traces from a later one. */
static struct error *decode(const name_vec *folders, const struct salvage *salvages,
			    const struct ctf_listener *listener, bool *opened)
{
	AUTO(free) struct decoded_trace *traces = xcalloc(folders->len, sizeof *traces);
	for (size_t i = 0; i < folders->len; i++)
		traces[i] = (struct decoded_trace){salvages[i].folder ?: folders->data[i], folders->data[i],
						   &salvages[i].shortened};
	SCOPED(decoder_deinit) struct decoder decoder;
	TRY(decoder_init(&decoder, traces, folders->len));
	*opened = true;
	return merge_runs(&decoder, folders->data[0], listener);
}

/* The library takes every file in the folder for a stream. */
static struct error *check_not_overwritten(const char *folder)
{
	DIR *listing = opendir(folder);
	if (!listing)
		return NULL;
	struct error *err = NULL;
	struct stat status;
	for (const struct dirent *entry; !err && (entry = readdir(listing));)
		if (fstatat(dirfd(listing), entry->d_name, &status, 0) == 0 && status.st_size)
			err = overwrite_check(&status);
	closedir(listing);
	return err;
}

struct error *ctf_read_streams(const name_vec *folders, const struct ctf_listener *listener)
{
	TRY(error_wrap(babeltrace_load(), "%s", folders->data[0]));
	/* The library keeps every stream's file open, and an MPI job has a stream for each process. */
	raise_file_limit(0);
	vec_foreach (folder, folders)
		TRY(check_not_overwritten(*folder));
	AUTO(free) struct salvage *salvages = xcalloc(folders->len, sizeof *salvages);
	bool opened = false, salvaged = false;
	struct error *err = decode(folders, salvages, listener, &opened);
	for (size_t i = 0; !opened && i < folders->len; i++)
		salvaged |= salvage_init(&salvages[i], folders->data[i], listener);
	if (salvaged) {
		error_destroy(err);
		err = decode(folders, salvages, listener, &opened);
	}
	for (size_t i = 0; i < folders->len; i++)
		salvage_deinit(&salvages[i]);
	return err;
}
