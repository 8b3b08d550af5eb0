#include "render/summary_context.h"

#include <ctype.h>
#include <sys/param.h>

#include "analysis/view/time_range.h"
#include "base/date.h"
#include "profile/labels.h"

enum { MILLISECONDS = 3, MICROSECONDS = 6 };

static void write_list(const struct profile *profile, const char *title, const uint32_t *strings,
		       size_t count, FILE *out)
{
	SCOPED(strbuf_deinit) struct strbuf line = {0};
	for (size_t i = 0; i < count; i++)
		if (strings[i])
			strbuf_join(&line, ", ", "%s", profile_string(profile, strings[i]));
	if (line.len)
		fprintf(out, "%c%-10s %s\n", toupper((unsigned char)title[0]), title + 1, strbuf_cstr(&line));
}

static void write_gaps(const struct profile *profile, FILE *out)
{
	enum { MOST_GAPS_LISTED = 10 };
	AUTO_VEC interval_vec gaps = {0};
	struct interval whole = profile_find_gaps(profile, &gaps);
	int64_t zero = profile->wall_zero;
	if (profile->recorded.len < 2 || !zero)
		return;
	fprintf(out, "%-12s%s to %s, with ", "Recorded", date_text(zero + whole.start, MILLISECONDS).text,
		date_text(zero + whole.end, MILLISECONDS).text);
	fprintf(out, gaps.len ? "%zu gap%s\n" : "no gaps\n", gaps.len, gaps.len > 1 ? "s" : "");
	for (size_t i = 0; i < gaps.len && i < MOST_GAPS_LISTED; i++)
		fprintf(out, "%-12s%s to %s (%s s)\n", i ? "" : "Gaps",
			date_text(zero + gaps.data[i].start, MILLISECONDS).text,
			date_text(zero + gaps.data[i].end, MILLISECONDS).text,
			cost_text((gaps.data[i].end - gaps.data[i].start) / 1000000, MILLISECONDS).digits);
	if (gaps.len > MOST_GAPS_LISTED)
		fprintf(out, "%-12s--format json lists the other %zu\n", "", gaps.len - MOST_GAPS_LISTED);
}

void summary_context_write_text(const struct profile *profile, FILE *out)
{
	write_list(profile, "Host", (uint32_t[]){profile->host.name, profile->host.kernel, profile->host.cpu},
		   3, out);
	vec_foreach (property, &profile->properties)
		if (property->name)
			write_list(profile, profile_string(profile, property->name), &property->value, 1,
				   out);
	AUTO_VEC id_vec names = {0};
	label_list_names(profile, &names);
	write_list(profile, "Labels", names.data, names.len, out);
	int64_t start = profile_start_time(profile);
	if (start)
		fprintf(out, "%-12s%s\n", "Started", date_text(start, MILLISECONDS).text);
	write_gaps(profile, out);
}

static void write_string(struct json_writer *json, const char *key, const struct profile *profile,
			 uint32_t string)
{
	if (string)
		json_str(json, key, profile_str(profile, string));
	else
		json_null(json, key);
}

static void write_date(struct json_writer *json, const char *key, bool is_known, int64_t time)
{
	if (is_known)
		json_string(json, key, date_text(time, MICROSECONDS).text);
	else
		json_null(json, key);
}

static void write_host(const struct profile *profile, struct json_writer *json)
{
	const struct host_info *host = &profile->host;
	if (!host->name && !host->kernel && !host->cpu) {
		json_null(json, "host");
		return;
	}
	json_begin_object(json, "host");
	write_string(json, "name", profile, host->name);
	write_string(json, "kernel", profile, host->kernel);
	write_string(json, "cpu", profile, host->cpu);
	json_end_object(json);
}

static void write_process(const struct profile *profile, const struct process_info *process,
			  struct json_writer *json)
{
	json_begin_object(json, NULL);
	json_int(json, "pid", process->pid);
	if (process->parent_pid != NO_PID)
		json_int(json, "parent_pid", process->parent_pid);
	else
		json_null(json, "parent_pid");
	write_string(json, "command", profile, process->command);
	write_string(json, "cgroup", profile, process->cgroup);
	write_date(json, "start_time", profile->wall_zero && process->start != NO_TIME,
		   profile->wall_zero + MAX(process->start, -MAX_TIME));
	write_date(json, "end_time", profile->wall_zero && process->end != NO_TIME,
		   profile->wall_zero + MAX(process->end, -MAX_TIME));
	json_end_object(json);
}

static void write_recorded(const struct profile *profile, struct json_writer *json)
{
	AUTO_VEC interval_vec gaps = {0};
	struct interval whole = profile_find_gaps(profile, &gaps);
	int64_t zero = profile->wall_zero;
	write_date(json, "recorded_from", zero && profile->recorded.len, zero + whole.start);
	write_date(json, "recorded_to", zero && profile->recorded.len, zero + whole.end);
	json_begin_array(json, "gaps");
	vec_foreach (gap, &gaps) {
		json_begin_object(json, NULL);
		write_date(json, "from", zero, zero + gap->start);
		write_date(json, "to", zero, zero + gap->end);
		json_int(json, "duration_ns", gap->end - gap->start);
		json_end_object(json);
	}
	json_end_array(json);
}

void summary_context_write_json(const struct profile *profile, struct json_writer *json)
{
	int64_t start = profile_start_time(profile);
	write_date(json, "start_time", start, start);
	write_recorded(profile, json);
	write_host(profile, json);
	json_begin_array(json, "properties");
	vec_foreach (property, &profile->properties) {
		json_begin_object(json, NULL);
		json_str(json, "name", profile_str(profile, property->name));
		json_str(json, "value", profile_str(profile, property->value));
		json_end_object(json);
	}
	json_end_array(json);
	AUTO_VEC id_vec names = {0};
	label_list_names(profile, &names);
	json_begin_array(json, "labels");
	vec_foreach (name, &names)
		json_str(json, NULL, profile_str(profile, *name));
	json_end_array(json);
	json_begin_array(json, "process_table");
	for (size_t i = 1; i < profile->processes.len; i++)
		write_process(profile, &profile->processes.data[i], json);
	json_end_array(json);
}
