#include "formats/ctf/decode/babeltrace.h"

#include <sys/auxv.h>

#include "base/bounds.h"
#include "base/library.h"

#define LIBRARY "libbabeltrace2.so.0"

struct babeltrace bt;

static struct error *load_functions(void)
{
	static const struct library_function functions[] = {
#define FUNCTION_ROW(name) LOADED_FUNCTION(bt_##name, struct babeltrace, name),
		BABELTRACE_FUNCTIONS(FUNCTION_ROW)};
	return library_load(LIBRARY, functions, ARRAY_LEN(functions), &bt);
}

/* These name code for the library to run, which must not get the capabilities that setcap gave Cairn. */
static void distrust_environment(void)
{
	unsetenv("BABELTRACE_PLUGIN_PATH");
	unsetenv("LIBBABELTRACE2_PLUGIN_PROVIDER_DIR");
	unsetenv("BABELTRACE_EXEC_ON_ABORT");
}

struct error *babeltrace_load(void)
{
	if (bt.ctf_source)
		return NULL;
	if (getauxval(AT_SECURE))
		distrust_environment();
	TRY(error_wrap(load_functions(), "reading CTF needs libbabeltrace2 (on Debian, libbabeltrace2-0)"));
	/* The plug-in is kept, like the library, until the process ends. */
	static const bt_plugin *plugin;
	if (bt.plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin) ==
	    BT_PLUGIN_FIND_STATUS_OK)
		bt.ctf_source = bt.plugin_borrow_source_component_class_by_name_const(plugin, "fs");
	return bt.ctf_source ? NULL : error_new("libbabeltrace2 is installed without its ctf plug-in");
}

struct error *babeltrace_take_error(void)
{
	const bt_error *failure = bt.current_thread_take_error();
	const char *cause = failure && bt.error_get_cause_count(failure)
				    ? bt.error_cause_get_message(bt.error_borrow_cause_by_index(failure, 0))
				    : "it gives no reason";
	struct error *err = error_new("libbabeltrace2 failed: %s", cause);
	if (failure)
		bt.error_release(failure);
	return err;
}

bt_graph *babeltrace_graph_create(void)
{
	bt_graph *graph = bt.graph_create(bt.get_maximal_mip_version());
	if (!graph)
		alloc_failed();
	return graph;
}

/* The library makes all of a sequence's elements before it reads one, so a damaged length costs gigabytes.
 * Cairn exports this function, and so the CTF plug-in calls it in place of the library's own. */
bt_field_array_dynamic_set_length_status bt_field_array_dynamic_set_length(bt_field *field, uint64_t length)
{
	if (length > MAX_SEQUENCE_LENGTH)
		_exit(EXIT_FAILURE);
	return bt.field_array_dynamic_set_length(field, length);
}

struct error *babeltrace_add_source(bt_graph *graph, const char *folder, const bt_component_source **source)
{
	bt_value *parameters = bt.value_map_create(), *inputs;
	if (!parameters || bt.value_map_insert_empty_array_entry(parameters, "inputs", &inputs) ||
	    bt.value_array_append_string_element(inputs, folder))
		alloc_failed();
	/* The library aborts if two components share a name, and a folder may be called anything. */
	AUTO(free) char *name = xasprintf("source %s", folder);
	bool failed = bt.graph_add_source_component(graph, bt.ctf_source, name, parameters,
						    BT_LOGGING_LEVEL_NONE, source);
	struct error *err = failed ? babeltrace_take_error() : NULL;
	bt.value_put_ref(parameters);
	return err;
}
