#include "runtimes/hotspot/hotspot.h"

#include "runtimes/hotspot/steps.h"

static char *library_pattern(struct str needed)
{
	return str_equal(needed, STR("libjli.so")) ? xstrdup("../lib/server/libjvm.so") : NULL;
}

/* What has been unloaded is kept for older samples, so a JVM that runs for months must not pile it up. */
#define MOST_REMEMBERED (1 << 19)

static void forget_code(struct hotspot *jvm, struct runtime_process *process)
{
	code_cache_deinit(&jvm->cache);
	jvm->cache =
		(struct code_cache){.methods = {.process = process,
						.layout = &jvm->layout,
						.version = ((struct hotspot_file *)process->file)->version}};
	jvm->has_run_java = false;
}

static void *attach(struct runtime_process *process)
{
	struct hotspot *jvm = xcalloc(1, sizeof *jvm);
	forget_code(jvm, process);
	return jvm;
}

static void detach(void *state)
{
	struct hotspot *jvm = state;
	code_cache_deinit(&jvm->cache);
	ways_out_deinit(&jvm->interpreter_ways);
	free(jvm);
}

static bool claims(const struct runtime_process *process, struct code_place place)
{
	(void)process;
	return place.is_generated;
}

/* The first sample in generated code shows that the JVM has started. */
static bool prepare(struct hotspot *jvm, struct runtime_process *process)
{
	uint64_t tables = process->bias + ((struct hotspot_file *)process->file)->symbols[STRUCTS];
	if (!jvm->has_layout && memory_u64(&process->memory, tables)) {
		jvm->has_layout = hotspot_read_layout(process, &jvm->layout);
		if (!jvm->has_layout && !process->memory.is_gone)
			process->file->problem = "its tables for debuggers do not check out";
	}
	/* The interpreter is given more room than it needs, and the rest is taken back before Java runs. */
	if (jvm->has_layout && !jvm->has_run_java)
		code_cache_locate(&jvm->cache);
	return jvm->has_layout;
}

static enum step_result step(void *state, struct runtime_step *step, uint32_t *frame)
{
	struct hotspot *jvm = state;
	struct runtime_process *process = jvm->cache.methods.process;
	if (jvm->cache.blobs.len + jvm->cache.methods.all.len > MOST_REMEMBERED)
		forget_code(jvm, process);
	if (!prepare(jvm, process)) {
		runtime_note(process, SCRIPT_MISSED);
		return STEP_DECLINED;
	}
	jvm->has_run_java |= step->machine->pc == jvm->cache.call_stub_return;
	enum step_result result = hotspot_step(jvm, step, frame);
	runtime_note(process, result == STEP_FAILED ? SCRIPT_MISSED : SCRIPT_READ);
	return result;
}

const struct runtime hotspot_runtime = {
	.language = "Java",
	.caveat = "the self cost of inlined Java methods, and of lines, is approximate unless the JVM ran "
		  "with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints",
	.command = "java",
	.recognize = hotspot_recognize,
	.library_pattern = library_pattern,
	.attach = attach,
	.detach = detach,
	.claims = claims,
	.step = step};
