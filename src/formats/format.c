#include "formats/format.h"

extern const struct format cairn_format, perf_data_format, pmclog_format, pmcstat_format, ctf_format,
	speedscope_format, cpuprofile_format, trace_event_format, firefox_format, pprof_format,
	callgrind_format, perf_script_format, dtrace_format, bpftrace_format, folded_format, otlp_format,
	gperftools_format, jemalloc_format, bcc_format, austin_format, macos_sample_format;

const struct format *const formats[] = {
	&cairn_format,	      &perf_data_format,
	&pmclog_format,	      &pmcstat_format,
	&ctf_format,	      &speedscope_format,
	&cpuprofile_format,   &trace_event_format,
	&firefox_format,      &gperftools_format,
	&jemalloc_format,     &austin_format,
	&macos_sample_format, &bcc_format,
	&callgrind_format,    &otlp_format,
	&pprof_format,	      &perf_script_format,
	&dtrace_format,	      &bpftrace_format,
	&folded_format,	      NULL,
};

struct error *format_for_writing(const char *name, const struct format **result)
{
	SCOPED(strbuf_deinit) struct strbuf known = {0};
	for (const struct format *const *format = formats; *format; format++) {
		if (!(*format)->write)
			continue;
		*result = *format;
		if (strcmp((*format)->name, name) == 0)
			return NULL;
		strbuf_join(&known, ", ", "%s", (*format)->name);
	}
	return error_usage("cannot write '%s'; the formats are: %s", name, strbuf_cstr(&known));
}
