#include "capture/stream/kernel_path.h"

static const struct {
	const char *prefix;
	enum kernel_activity activity;
} signs[] = {
	{"try_to_wake_up", IN_WAKEUP},
	{"futex_", IN_FUTEX},
	{"do_futex", IN_FUTEX},
	{"hrtimer_wakeup", IN_TIMER},
	{"__hrtimer_run_queues", IN_TIMER},
	{"hrtimer_interrupt", IN_TIMER},
	{"process_timeout", IN_TIMER},
	{"call_timer_fn", IN_TIMER},
	{"asm_exc_int3", IN_UPROBE},
	{"asm_exc_debug", IN_UPROBE},
	{"uprobe_", IN_UPROBE},
	{"el0_dbg", IN_UPROBE},
	{"el0_brk64", IN_UPROBE},
	{"el0_softstp", IN_UPROBE},
	{"do_exit", IN_TEARDOWN},
	{"load_elf_binary", IN_TEARDOWN},
	{"asm_sysvec_", IN_INTERRUPT},
	{"asm_common_interrupt", IN_INTERRUPT},
	{"fred_extint", IN_INTERRUPT},
	{"exc_xen_hypervisor_callback", IN_INTERRUPT},
	{"el1_interrupt", IN_INTERRUPT},
	{"el0_interrupt", IN_INTERRUPT},
};

static unsigned activities_at(struct resolver *resolver, const struct profile *profile, uint64_t address)
{
	AUTO_VEC id_vec frames = {0};
	resolver_lookup(resolver, KERNEL_PID, address, &frames);
	unsigned activities = 0;
	vec_foreach (frame, &frames) {
		struct str name = profile_str(
			profile, profile->functions.data[profile->frames.data[*frame].function].name);
		for (size_t i = 0; i < ARRAY_LEN(signs); i++)
			activities |=
				str_starts_with(name, str_from(signs[i].prefix)) ? signs[i].activity : 0;
	}
	return activities;
}

struct kernel_path kernel_path_read(struct resolver *resolver, const struct profile *profile,
				    struct map *known, struct address_chain chain)
{
	unsigned activities = 0;
	size_t first = 0, end = 0;
	for (; end < chain.len && !(activities & IN_INTERRUPT); end++) {
		uint32_t *here = map_slot(known, chain.addresses[end]);
		if (*here == NO_ID)
			*here = activities_at(resolver, profile, chain.addresses[end] - 1);
		if (*here & ~activities & IN_WAKEUP)
			first = end;
		activities |= *here;
	}
	return (struct kernel_path){activities, {chain.addresses + first, end - first}};
}
