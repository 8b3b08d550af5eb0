#include "capture/host/host_info.h"

#include <sys/utsname.h>

#include "base/clock.h"
#include "capture/host/system.h"

/* Only some architectures give their CPU's name. */
static uint32_t cpu_name(struct builder *builder, const char *machine)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	read_text(&text, "/proc/cpuinfo");
	struct str name = text_field(strbuf_str(&text), STR("model name"));
	str_strip_prefix(&name, STR(": "));
	return builder_string(builder, name.len ? name : str_from(machine));
}

void host_describe(struct builder *builder, int64_t clock_offset)
{
	struct utsname names;
	uname(&names);
	struct profile *profile = builder->profile;
	profile->host.name = builder_string(builder, str_from(names.nodename));
	profile->host.kernel = builder_string(builder, str_from(names.release));
	profile->host.cpu = cpu_name(builder, names.machine);
	profile->wall_zero = clock_ns(CLOCK_REALTIME) - (monotonic_ns() - clock_offset);
}
