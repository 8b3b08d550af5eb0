#include "formats/ctf/decode/streams.h"

#include "base/file_limit.h"
#include "base/map.h"
#include "formats/ctf/decode/babeltrace.h"
#include "formats/ctf/decode/salvage.h"

struct stream {
	struct merge *merge;
	const char *folder;
	const struct salvage *salvage;
	bt_message_iterator *iterator;
	bt_message_array_const batch;
	uint64_t next, count; /* batch[next] is the event that waits for its turn */
	int64_t time;	      /* of that event */
	char *file;
	const bt_stream_class *class;
};

struct merge {
	const struct ctf_listener *listener;
	VEC(struct stream *) streams;
	VEC(struct stream *) heap; /* the streams that have an event waiting, earliest first */
	struct map kinds;	   /* by the address of the event's class */
	struct error *error;
};

static void release_batch(struct stream *stream)
{
	while (stream->next < stream->count)
		bt.message_put_ref(stream->batch[stream->next++]);
}

static void merge_deinit(struct merge *merge)
{
	vec_foreach (stream, &merge->streams) {
		free((*stream)->file);
		free(*stream);
	}
	vec_deinit(&merge->streams);
	vec_deinit(&merge->heap);
	map_deinit(&merge->kinds);
	error_destroy(merge->error);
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
	stream->merge->listener->loss(stream->merge->listener->context, count, from, to);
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
	stream->merge->listener->loss(stream->merge->listener->context, 0, from, to);
}

static void begin_stream(struct stream *stream, const bt_message *message)
{
	const bt_stream *begun = bt.message_stream_beginning_borrow_stream_const(message);
	stream->class = bt.stream_borrow_class_const(begun);
	free(stream->file);
	stream->file =
		xasprintf("%s/%s", stream->folder, str_basename(str_from(bt.stream_get_name(begun))).ptr);
}

static bool abandon(struct stream *stream, struct error *err)
{
	const struct ctf_listener *listener = stream->merge->listener;
	listener->failure(listener->context,
			  error_wrap(err, "%s", stream->file ? stream->file : stream->folder), stream->time);
	return false;
}

/* Leaves the batch empty at the stream's end. */
static struct error *decode_batch(void *context)
{
	struct stream *stream = context;
	uint64_t count;
	bt_message_iterator_next_status status =
		bt.message_iterator_next(stream->iterator, &stream->batch, &count);
	if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
		stream->count = count;
	else if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_END)
		return babeltrace_take_error();
	return NULL;
}

static bool fetch_batch(struct stream *stream)
{
	stream->next = stream->count = 0;
	struct error *err = babeltrace_guard(decode_batch, stream);
	if (err)
		return abandon(stream, err);
	if (stream->count)
		return true;
	if (stream->file && salvage_shortened(stream->salvage, str_basename(str_from(stream->file))))
		return abandon(stream, error_new("the next packet is damaged or cut short"));
	return false;
}

static bool read_event_time(struct stream *stream, const bt_message *message)
{
	if (!bt.stream_class_borrow_default_clock_class_const(stream->class))
		return abandon(stream, error_new("the events have no times"));
	return read_clock(bt.message_event_borrow_default_clock_snapshot_const(message), &stream->time) ||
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

/* The library lists streams in the file system's order, so their names settle ties. */
static bool is_earlier(const struct stream *a, const struct stream *b)
{
	return a->time != b->time ? a->time < b->time : strcmp(a->file, b->file) < 0;
}

static void sift_down(struct merge *merge, size_t at)
{
	struct stream **heap = merge->heap.data;
	for (size_t child; (child = 2 * at + 1) < merge->heap.len; at = child) {
		child += child + 1 < merge->heap.len && is_earlier(heap[child + 1], heap[child]);
		if (!is_earlier(heap[child], heap[at]))
			return;
		struct stream *later = heap[at];
		heap[at] = heap[child];
		heap[child] = later;
	}
}

static struct error *deliver(struct merge *merge, struct stream *stream)
{
	const bt_message *message = stream->batch[stream->next++];
	struct ctf_event event = {.raw = bt.message_event_borrow_event_const(message), .time = stream->time};
	const bt_event_class *class = bt.event_borrow_class_const(event.raw);
	event.kind = map_number(&merge->kinds, (uintptr_t) class);
	event.name = bt.event_class_get_name(class) ?: "";
	struct error *err = merge->listener->event(merge->listener->context, &event);
	bt.message_put_ref(message);
	return err;
}

static void merge_all(struct merge *merge)
{
	vec_foreach (stream, &merge->streams)
		if (advance(*stream))
			vec_push(&merge->heap, *stream);
	for (size_t i = merge->heap.len / 2; i-- > 0;)
		sift_down(merge, i);
	while (merge->heap.len && !(merge->error = deliver(merge, merge->heap.data[0]))) {
		if (!advance(merge->heap.data[0]))
			merge->heap.data[0] = vec_pop(&merge->heap);
		sift_down(merge, 0);
	}
	merge->heap.len = 0;
	vec_foreach (stream, &merge->streams)
		release_batch(*stream);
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
	struct merge *merge = ((struct stream *)context)->merge;
	if (iterator == merge->streams.data[0]->iterator)
		merge_all(merge);
	return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
}

static struct error *add_trace(struct merge *merge, bt_graph *graph, const char *folder,
			       const struct salvage *salvage)
{
	const bt_component_source *source;
	TRY(error_wrap(babeltrace_add_source(graph, salvage->folder ?: folder, &source), "%s", folder));
	for (uint64_t i = 0; i < bt.component_source_get_output_port_count(source); i++) {
		struct stream *stream = xmalloc(sizeof *stream);
		*stream = (struct stream){
			.merge = merge, .folder = folder, .salvage = salvage, .time = INT64_MIN};
		AUTO(free) char *name = xasprintf("sink %zu", vec_push(&merge->streams, stream));
		const bt_component_sink *sink;
		if (bt.graph_add_simple_sink_component(graph, name, keep_iterator, consume, NULL, stream,
						       &sink) ||
		    bt.graph_connect_ports(graph,
					   bt.component_source_borrow_output_port_by_index_const(source, i),
					   bt.component_sink_borrow_input_port_by_index_const(sink, 0), NULL))
			return error_wrap(babeltrace_take_error(), "%s", folder);
	}
	return NULL;
}

/* `opened` tells a failure to open the traces from a later one. */
static struct error *run_graph(const name_vec *folders, const struct salvage *salvages,
			       const struct ctf_listener *listener, bool *opened)
{
	SCOPED(merge_deinit) struct merge merge = {.listener = listener};
	AUTO(babeltrace_graph_destroy) bt_graph *graph = babeltrace_graph_create();
	for (size_t i = 0; i < folders->len; i++)
		TRY(add_trace(&merge, graph, folders->data[i], &salvages[i]));
	*opened = true;
	if (merge.streams.len && bt.graph_run(graph) != BT_GRAPH_RUN_STATUS_OK)
		return error_wrap(babeltrace_take_error(), "%s", folders->data[0]);
	return TAKE(merge.error);
}

struct error *ctf_read_streams(const name_vec *folders, const struct ctf_listener *listener)
{
	TRY(error_wrap(babeltrace_load(), "%s", folders->data[0]));
	/* The library keeps every stream's file open, and an MPI job has a stream for each process. */
	raise_file_limit(0);
	SCOPED(babeltrace_guards_deinit) struct sigaction earlier;
	babeltrace_guards_init(&earlier);
	AUTO(free) struct salvage *salvages = xcalloc(folders->len, sizeof *salvages);
	bool opened = false, salvaged = false;
	struct error *err = run_graph(folders, salvages, listener, &opened);
	for (size_t i = 0; !opened && i < folders->len; i++)
		salvaged |= salvage_init(&salvages[i], folders->data[i], listener);
	if (salvaged) {
		error_destroy(err);
		err = run_graph(folders, salvages, listener, &opened);
	}
	for (size_t i = 0; i < folders->len; i++)
		salvage_deinit(&salvages[i]);
	return err;
}
