/*
 * libbabeltrace2, loaded on first use: linking it would make every start of Cairn load and set up GLib.
 * bt.graph_run(graph) calls bt_graph_run(graph).
 */
#pragma once

#include <babeltrace2/babeltrace.h>

#include "base/error.h"

/* clang-format off */
#define BABELTRACE_FUNCTIONS(X) \
	X(clock_snapshot_get_ns_from_origin) \
	X(component_sink_borrow_input_port_by_index_const) \
	X(component_source_borrow_output_port_by_index_const) \
	X(component_source_get_output_port_count) \
	X(current_thread_take_error) \
	X(error_borrow_cause_by_index) \
	X(error_cause_get_message) \
	X(error_get_cause_count) \
	X(error_release) \
	X(event_borrow_class_const) \
	X(event_borrow_common_context_field_const) \
	X(event_borrow_packet_const) \
	X(event_borrow_payload_field_const) \
	X(event_borrow_specific_context_field_const) \
	X(event_class_get_name) \
	X(field_array_borrow_element_field_by_index_const) \
	X(field_array_dynamic_set_length) \
	X(field_array_get_length) \
	X(field_borrow_class_const) \
	X(field_class_structure_borrow_member_by_index_const) \
	X(field_class_structure_get_member_count) \
	X(field_class_structure_member_get_name) \
	X(field_enumeration_signed_get_mapping_labels) \
	X(field_enumeration_unsigned_get_mapping_labels) \
	X(field_get_class_type) \
	X(field_integer_signed_get_value) \
	X(field_integer_unsigned_get_value) \
	X(field_string_get_value) \
	X(field_structure_borrow_member_field_by_index_const) \
	X(get_maximal_mip_version) \
	X(graph_add_simple_sink_component) \
	X(graph_add_source_component) \
	X(graph_connect_ports) \
	X(graph_create) \
	X(graph_run) \
	X(message_discarded_events_borrow_beginning_default_clock_snapshot_const) \
	X(message_discarded_events_borrow_end_default_clock_snapshot_const) \
	X(message_discarded_events_get_count) \
	X(message_discarded_packets_borrow_beginning_default_clock_snapshot_const) \
	X(message_discarded_packets_borrow_end_default_clock_snapshot_const) \
	X(message_event_borrow_default_clock_snapshot_const) \
	X(message_event_borrow_event_const) \
	X(message_get_type) \
	X(message_iterator_next) \
	X(message_put_ref) \
	X(message_stream_beginning_borrow_stream_const) \
	X(packet_borrow_context_field_const) \
	X(plugin_borrow_source_component_class_by_name_const) \
	X(plugin_find) \
	X(stream_borrow_class_const) \
	X(stream_class_borrow_default_clock_class_const) \
	X(stream_class_discarded_events_have_default_clock_snapshots) \
	X(stream_class_discarded_packets_have_default_clock_snapshots) \
	X(stream_get_name) \
	X(value_array_append_string_element) \
	X(value_map_create) \
	X(value_map_insert_empty_array_entry) \
	X(value_put_ref)
/* clang-format on */

struct babeltrace {
#define DECLARE_FUNCTION(name) __typeof__(bt_##name) *(name);
	BABELTRACE_FUNCTIONS(DECLARE_FUNCTION)
#undef DECLARE_FUNCTION
	const bt_component_class_source *ctf_source;
};

/* Filled by babeltrace_load(), and the same from then on. */
extern struct babeltrace bt;

/* Loads the library and its CTF plug-in, unless that has been done. */
struct error *babeltrace_load(void);
/* The root cause of the library's last failure, which it then forgets. */
NEVER_NULL struct error *babeltrace_take_error(void);

/* The rest is for child processes: on damage, the library may abort or take all memory. */

NEVER_NULL bt_graph *babeltrace_graph_create(void);
/* Adds to `graph` a source with one port for each stream of the trace in `folder`. */
struct error *babeltrace_add_source(bt_graph *graph, const char *folder, const bt_component_source **source);
