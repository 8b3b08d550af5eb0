/* Judging from the start of a file whether it is `perf script` text, and which columns it has. */
#include "formats/perf_script/lines.h"

/* Of a set of lines that may start samples, how many have each column. */
struct census {
	size_t lines, columns, tids, times, events, frames;
	size_t side_records; /* not among `lines` */
};

struct survey {
	struct census all, before_chains;
	size_t frames, tabbed_frames, modules;
	size_t lines, telling_lines; /* the latter would hardly be found in prose or source code */
	bool has_header;
};

static void count_line(struct census *census, struct str line)
{
	struct script_columns columns;
	script_guess_columns(line, true, &columns);
	if (script_is_side_record(&columns)) {
		census->side_records++;
		return;
	}
	bool has_tid = columns.tid != NO_PID || str_starts_with(columns.comm, STR(":-1"));
	bool has_frame = script_own_frame(&columns, &(struct script_layout){0}).len > 0;
	census->lines++;
	census->columns += columns.comm.len || has_tid || columns.time != NO_TIME || columns.event.len ||
			   columns.period >= 0;
	census->tids += has_tid;
	census->times += columns.time != NO_TIME;
	census->events += columns.event.len > 0;
	census->frames += has_frame;
}

static bool is_chain_frame(struct str line)
{
	if (script_classify(line) != LINE_FRAME)
		return false;
	if (line.ptr[0] == '\t')
		return true;
	struct script_columns columns;
	script_guess_columns(line, true, &columns);
	return columns.time == NO_TIME && !columns.event.len && columns.tid == NO_PID && columns.period < 0;
}

/* A word such as "add" or "1" is hexadecimal too. A table goes on with a number, and nm with a letter. */
static bool starts_with_address(struct str text)
{
	enum { LONGER_THAN_A_WORD = 8, LONGER_THAN_A_NUMBER = 3 };
	bool has_module = str_ends_with(str_trim(text), STR(")")), has_digit = false;
	struct str word = str_next_word(&text);
	for (size_t i = 0; i < word.len; i++)
		has_digit |= char_is_digit(word.ptr[i]);
	uint64_t address;
	struct str next = str_next_word(&text);
	bool has_more = str_trim(text).len && !has_module;
	if (has_more && (next.len == 1 || str_to_u64(next, &address)))
		return false;
	return !str_starts_with(word, STR("0x")) && str_to_hex(word, &address) &&
	       (word.len >= LONGER_THAN_A_WORD ||
		(has_digit && (has_module || word.len >= LONGER_THAN_A_NUMBER)));
}

static bool is_telling(struct str line)
{
	if (starts_with_address(line))
		return true;
	struct script_columns columns;
	script_guess_columns(line, true, &columns);
	return columns.time != NO_TIME ||
	       (columns.event.len && (columns.tid != NO_PID || columns.period >= 0)) ||
	       starts_with_address(script_own_frame(&columns, &(struct script_layout){0}));
}

static struct survey survey_lines(struct str text)
{
	struct survey survey = {0};
	struct str leader = STR(""); /* the last line since a frame that could start a sample */
	for (bool in_chain = true; text.len;) {
		struct str line = str_split(&text, '\n');
		enum script_line kind = script_classify(line);
		survey.has_header |= str_starts_with(line, STR("# captured on"));
		survey.modules += str_ends_with(str_trim(line), STR(")")) && kind != LINE_NOTHING;
		survey.lines += kind != LINE_NOTHING;
		survey.telling_lines += kind != LINE_NOTHING && is_telling(line);
		if (is_chain_frame(line)) {
			survey.frames++;
			survey.tabbed_frames += line.ptr[0] == '\t';
			if (!in_chain)
				count_line(&survey.before_chains, leader);
			leader = STR("");
			in_chain = true;
		} else if (kind == LINE_NOTHING) {
			in_chain &= str_trim(line).len > 0;
		} else if (kind != LINE_SOURCE || !survey.all.lines) {
			count_line(&survey.all, line);
			leader = line;
			in_chain = false;
		}
	}
	return survey;
}

static bool most(size_t some, size_t all)
{
	return some * 2 > all;
}

static enum fit judge(const struct survey *survey, const struct census *census,
		      const struct script_layout *layout)
{
	bool has_signature = survey->has_header || survey->all.side_records;
	if (!has_signature && survey->telling_lines * 4 < survey->lines)
		return FIT_NONE;
	bool has_frames = layout->has_chains || most(census->frames, census->lines);
	if ((layout->has_time || layout->has_event) &&
	    (has_frames || (layout->has_time && layout->has_event)))
		return FIT_LIKELY;
	bool is_unlabelled = most(survey->frames + survey->all.frames, survey->frames + survey->all.lines);
	return is_unlabelled || has_signature ? FIT_POSSIBLE : FIT_NONE;
}

enum fit script_survey(struct str head, struct script_layout *layout)
{
	struct survey survey = survey_lines(head);
	const struct census *chains = &survey.before_chains;
	struct census census = chains->columns ? *chains : survey.all;
	/* A tool's messages may outnumber the samples of a short file. */
	bool is_labelled = census.times && census.events;
	*layout = (struct script_layout){
		.has_columns = !survey.frames || chains->times || chains->events ||
			       most(chains->columns, chains->lines),
		.has_time = is_labelled || most(census.times, census.lines),
		.has_event = most(census.events, census.lines),
		.has_chains = survey.tabbed_frames || chains->columns,
		.has_modules = most(survey.modules, survey.frames ? survey.frames : census.lines),
	};
	/* COMM may end in a number, but hardly that of every thread. */
	size_t samples = layout->has_time ? census.times : layout->has_event ? census.events : census.lines;
	layout->has_tid = census.tids && census.tids >= samples - samples / 8;
	layout->has_event |= is_labelled;
	return judge(&survey, &census, layout);
}
