#include "formats/ctf/decode/worker.h"

#include <fcntl.h>

#include "formats/ctf/decode/backlog.h"
#include "formats/ctf/decode/earliest.h"
#include "formats/ctf/decode/encoder.h"

enum { SEND_BYTES = 60 << 10, CHUNK_BYTES = 64 << 10, PIPE_BYTES = 256 << 10 };

struct stream {
	struct head head; /* of batch[next], which waits for its turn */
	struct worker *worker;
	struct stream_job *job;
	uint32_t number;
	bt_message_iterator *iterator;
	bt_message_array_const batch;
	uint64_t next, count, batches;
	const bt_stream_class *class;
};

/* Nothing is released: the process ends with its work. */
struct worker {
	struct worker_job *job;
	struct stream *streams;
	uint32_t begun;
	struct encoder encoder;
	struct backlog backlog;
};

static void send_output(struct worker *worker)
{
	if (!backlog_add(&worker->backlog, &worker->encoder.out))
		_exit(EXIT_FAILURE);
	vec_reserve(&worker->encoder.out, CHUNK_BYTES);
}

/* False, with `time` left alone, if it does not fit. */
static bool read_clock(const bt_clock_snapshot *snapshot, int64_t *time)
{
	int64_t value;
	if (bt.clock_snapshot_get_ns_from_origin(snapshot, &value)) {
		error_destroy(babeltrace_take_error());
		return false;
	}
	*time = value;
	return true;
}

static void add_loss(const struct stream *stream, uint64_t count, int64_t from, int64_t to)
{
	uint64_t body[] = {(uint64_t)to, count};
	encode_record(&stream->worker->encoder, (struct wire_header){.type = WIRE_LOSS, .time = from},
		      (struct str){(const char *)body, sizeof body});
}

static void report_lost_events(const struct stream *stream, const bt_message *message)
{
	int64_t from = INT64_MIN, to = INT64_MAX;
	uint64_t count;
	if (bt.message_discarded_events_get_count(message, &count) != BT_PROPERTY_AVAILABILITY_AVAILABLE)
		count = 0;
	if (bt.stream_class_discarded_events_have_default_clock_snapshots(stream->class)) {
		read_clock(bt.message_discarded_events_borrow_beginning_default_clock_snapshot_const(message),
			   &from);
		read_clock(bt.message_discarded_events_borrow_end_default_clock_snapshot_const(message), &to);
	}
	add_loss(stream, count, from, to);
}

static void report_lost_packets(const struct stream *stream, const bt_message *message)
{
	int64_t from = INT64_MIN, to = INT64_MAX;
	if (bt.stream_class_discarded_packets_have_default_clock_snapshots(stream->class)) {
		read_clock(
			bt.message_discarded_packets_borrow_beginning_default_clock_snapshot_const(message),
			&from);
		read_clock(bt.message_discarded_packets_borrow_end_default_clock_snapshot_const(message),
			   &to);
	}
	add_loss(stream, 0, from, to);
}

static void begin_stream(struct stream *stream, const bt_message *message)
{
	const bt_stream *begun = bt.message_stream_beginning_borrow_stream_const(message);
	stream->class = bt.stream_borrow_class_const(begun);
	stream->number = stream->worker->begun++;
	stream->head.file = xasprintf("%s/%s", stream->job->folder,
				      str_basename(str_from(bt.stream_get_name(begun))).ptr);
	encode_record(&stream->worker->encoder, (struct wire_header){.type = WIRE_STREAM},
		      str_from(stream->head.file));
}

static bool abandon(struct stream *stream, struct error *cause)
{
	AUTO(error_destroy) struct error *err = error_wrap(cause, "%s", stream->head.file);
	encode_record(&stream->worker->encoder,
		      (struct wire_header){.type = WIRE_FAILURE, .time = stream->head.time},
		      str_from(err->message));
	return false;
}

static bool fetch_batch(struct stream *stream)
{
	if (++stream->batches == stream->job->fatal_batch)
		return abandon(stream, error_new("libbabeltrace2 failed: it gave up on a damaged packet"));
	struct worker_job *job = stream->worker->job;
	job->busy_batch = stream->batches;
	job->busy_stream = stream->job;
	bt_message_iterator_next_status status =
		bt.message_iterator_next(stream->iterator, &stream->batch, &stream->count);
	job->busy_stream = NULL;
	stream->next = 0;
	if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
		return true;
	if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_END)
		return abandon(stream, babeltrace_take_error());
	if (strset_find(stream->job->shortened, str_basename(str_from(stream->head.file))) != NO_ID)
		return abandon(stream, error_new("the next packet is damaged or cut short"));
	return false;
}

static bool read_event_time(struct stream *stream, const bt_message *message)
{
	if (!bt.stream_class_borrow_default_clock_class_const(stream->class))
		return abandon(stream, error_new("the events have no times"));
	return read_clock(bt.message_event_borrow_default_clock_snapshot_const(message),
			  &stream->head.time) ||
	       abandon(stream, error_new("an event has an impossible time"));
}

/* Moves on to the stream's next event. False if it has no more. */
static bool advance(struct stream *stream)
{
	while (stream->next < stream->count || fetch_batch(stream)) {
		const bt_message *message = stream->batch[stream->next];
		bt_message_type type = bt.message_get_type(message);
		if (type == BT_MESSAGE_TYPE_EVENT)
			return read_event_time(stream, message);
		if (type == BT_MESSAGE_TYPE_STREAM_BEGINNING)
			begin_stream(stream, message);
		else if (type == BT_MESSAGE_TYPE_DISCARDED_EVENTS)
			report_lost_events(stream, message);
		else if (type == BT_MESSAGE_TYPE_DISCARDED_PACKETS)
			report_lost_packets(stream, message);
		bt.message_put_ref(stream->batch[stream->next++]);
	}
	return false;
}

/* Encodes the event that waits, and moves on. */
static bool pass_event(struct stream *stream)
{
	const bt_message *message = stream->batch[stream->next++];
	bool fits = encode_event(&stream->worker->encoder, bt.message_event_borrow_event_const(message),
				 stream->number, stream->head.time);
	bt.message_put_ref(message);
	return fits ? advance(stream) : abandon(stream, error_new("an event is larger than 2 GiB"));
}

static _Noreturn void send_all(struct worker *worker)
{
	head_heap heap = {0};
	for (size_t i = 0; i < worker->job->stream_count; i++)
		if (advance(&worker->streams[i]))
			vec_push(&heap, &worker->streams[i].head);
	earliest_arrange(&heap);
	while (heap.len) {
		earliest_moved(&heap, pass_event((struct stream *)heap.data[0]));
		if (worker->encoder.out.len >= SEND_BYTES)
			send_output(worker);
	}
	encode_record(&worker->encoder, (struct wire_header){.type = WIRE_END}, STR(""));
	send_output(worker);
	_exit(backlog_drain(&worker->backlog) ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* Each stream ends in a sink of its own, only to get an iterator. The first sink to run does all the work. */
static bt_graph_simple_sink_component_initialize_func_status keep_iterator(bt_message_iterator *iterator,
									   void *context)
{
	((struct stream *)context)->iterator = iterator;
	return BT_GRAPH_SIMPLE_SINK_COMPONENT_INITIALIZE_FUNC_STATUS_OK;
}

static bt_graph_simple_sink_component_consume_func_status consume(bt_message_iterator *iterator,
								  void *context)
{
	(void)iterator;
	send_all(((struct stream *)context)->worker);
}

static bool connect_stream(bt_graph *graph, struct stream *stream, size_t index)
{
	AUTO(free) char *name = xasprintf("sink %zu", index);
	const bt_component_sink *sink;
	return !bt.graph_add_simple_sink_component(graph, name, keep_iterator, consume, NULL, stream,
						   &sink) &&
	       !bt.graph_connect_ports(graph, stream->job->port,
				       bt.component_sink_borrow_input_port_by_index_const(sink, 0), NULL);
}

_Noreturn void worker_run(struct worker_job *job)
{
	fcntl(job->pipe, F_SETPIPE_SZ, PIPE_BYTES);
	fcntl(job->pipe, F_SETFL, O_NONBLOCK);
	struct worker worker = {
		.job = job,
		.streams = xcalloc(job->stream_count, sizeof *worker.streams),
		.backlog = {.pipe = job->pipe, .limit = job->most_ahead, .bytes_sent = &job->bytes_sent}};
	bool is_connected = true;
	for (size_t i = 0; is_connected && i < job->stream_count; i++) {
		worker.streams[i] = (struct stream){.head = {INT64_MIN, job->streams[i].folder},
						    .worker = &worker,
						    .job = &job->streams[i]};
		is_connected = connect_stream(job->graph, &worker.streams[i], i);
	}
	if (is_connected)
		bt.graph_run(job->graph);
	/* That returns only if the streams could not be opened. */
	abandon(&worker.streams[0], babeltrace_take_error());
	job->stream_count = 0;
	send_all(&worker);
}

bool worker_prepare_rerun(struct worker_job *job)
{
	struct stream_job *guilty = job->busy_stream;
	job->busy_stream = NULL;
	if (guilty)
		guilty->fatal_batch = job->busy_batch;
	return guilty;
}
