#include "capture/host/cpus.h"

#include "capture/host/system.h"
#include "profile/profile.h"

bool cpus_parse(struct str list, id_vec *cpus)
{
	bool listed[NO_CPU] = {0};
	for (list = str_trim(list); list.len;) {
		struct str range = str_split(&list, ',');
		bool is_range = str_find_char(range, '-');
		uint64_t first, last;
		if (!str_to_u64(str_split(&range, '-'), &first))
			return false;
		last = first;
		if ((is_range && !str_to_u64(range, &last)) || last < first || last >= NO_CPU)
			return false;
		memset(listed + first, true, last - first + 1);
	}
	cpus->len = 0;
	for (uint32_t cpu = 0; cpu < NO_CPU; cpu++)
		if (listed[cpu])
			vec_push(cpus, cpu);
	return cpus->len;
}

void cpus_format(const id_vec *cpus, struct strbuf *list)
{
	for (size_t first = 0, last = 0; first < cpus->len; first = ++last) {
		while (last + 1 < cpus->len && cpus->data[last + 1] == cpus->data[last] + 1)
			last++;
		strbuf_printf(list, "%s%u", first ? "," : "", cpus->data[first]);
		if (last > first)
			strbuf_printf(list, "-%u", cpus->data[last]);
	}
}

bool cpus_contain(const id_vec *cpus, uint32_t cpu)
{
	size_t at = PARTITION_POINT(i, cpus->len, cpus->data[i] < cpu);
	return at < cpus->len && cpus->data[at] == cpu;
}

bool cpus_allow(const id_vec *choice, uint32_t cpu)
{
	return !choice->len || cpus_contain(choice, cpu);
}

void cpus_online(id_vec *cpus)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	if (read_text(&text, "/sys/devices/system/cpu/online") && cpus_parse(strbuf_str(&text), cpus))
		return;
	for (long cpu = 0, count = sysconf(_SC_NPROCESSORS_ONLN); cpu < count; cpu++)
		vec_push(cpus, (uint32_t)cpu);
}
