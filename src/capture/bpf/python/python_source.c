#include "capture/bpf/python/python_source.h"

#include <linux/bpf.h>
#include <sys/syscall.h>

#include "base/privilege.h"
#include "capture/bpf/engine.h"
#include "capture/host/system.h"
#include "runtimes/cpython/probe.h"

#define START_CODE_FIELD 26 /* of /proc/PID/stat; end_code and start_stack follow */

static bool read_space_key(int32_t tid, uint64_t *key)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	WITH_PRIVILEGE(TO_INSPECT_PROCESSES);
	read_text(&text, "/proc/%d/stat", tid);
	/* The second field is the name, which may hold anything. */
	const char *name_end = str_find_last_char(strbuf_str(&text), ')');
	struct str rest = name_end ? str_between(name_end, text.data + text.len) : STR("");
	for (int field = 2; field < START_CODE_FIELD; field++)
		str_next_word(&rest);
	uint64_t values[3];
	for (size_t i = 0; i < ARRAY_LEN(values); i++)
		if (!str_to_u64(str_next_word(&rest), &values[i]) || !values[i])
			return false;
	*key = python_space_key(values[0], values[1], values[2]);
	return true;
}

/* Without libbpf, which a build may lack. */
static void set_layout(void *state, int32_t tid, struct str layout)
{
	struct recording *recording = state;
	uint64_t key;
	if (recording->heap_prober.request)
		recording->heap_prober.request(recording->heap_prober.context, tid, layout);
	recording->wants_haste |= !recording->bpf;
	if (!recording->bpf || layout.len != sizeof(struct python_layout) || !read_space_key(tid, &key))
		return;
	union bpf_attr update;
	memset(&update, 0, sizeof update);
	update.map_fd = (uint32_t)bpf_engine_map(recording->bpf, "python_layouts");
	update.key = (uintptr_t)&key;
	update.value = (uintptr_t)layout.ptr;
	WITH_PRIVILEGE(TO_SAMPLE);
	syscall(SYS_bpf, BPF_MAP_UPDATE_ELEM, &update, sizeof update);
}

static struct error *open_source(struct recording *recording, void **state)
{
	(void)state;
	resolver_set_prober(recording->resolver, (struct prober){set_layout, recording});
	return NULL;
}

const struct event_source python_source = {.open = open_source};
