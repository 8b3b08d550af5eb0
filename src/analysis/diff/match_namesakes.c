/*
 * Namesakes are paired within their source file. If two builds have equally many there, that goes by their
 * order. Otherwise some were not sampled, or are new, and it goes by their lines, allowing for how far the
 * function before them has moved.
 */
#include "analysis/diff/match_namesakes.h"

#include "analysis/view/namesakes.h"

/* A symbol of one of the views. */
struct entry {
	uint32_t name; /* numbers the bare names */
	uint32_t view, symbol;
	struct namesake place;
	uint32_t match; /* among the distinct functions of its name */
};

/* A function that is the only one of its name: where it is in one view, and in the last. */
struct landmark {
	uint32_t view;
	struct str file;
	uint32_t line, last_line;
};

struct matcher {
	struct view *const *views;
	uint32_t last_view;
	VEC(struct entry) entries;
	VEC(struct landmark) landmarks;
	namesake_vec distinct; /* of the name in hand */
};

static void matcher_deinit(struct matcher *matcher)
{
	vec_deinit(&matcher->entries);
	vec_deinit(&matcher->landmarks);
	vec_deinit(&matcher->distinct);
}

static int compare_entries(const void *left, const void *right, void *context)
{
	(void)context;
	const struct entry *a = left, *b = right;
	const int verdicts[] = {COMPARE(a->name, b->name), COMPARE(b->view, a->view),
				str_compare(a->place.file, b->place.file),
				COMPARE(a->place.line, b->place.line),
				COMPARE(a->place.column, b->place.column)};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

static void list_entries(struct matcher *matcher)
{
	SCOPED(strset_deinit) struct strset names = {0};
	for (uint32_t i = 0; i <= matcher->last_view; i++) {
		struct view *view = matcher->views[i];
		vec_foreach (symbol, &view->symbols)
			vec_push(&matcher->entries,
				 (struct entry){strset_add(&names, symbol->bare_name), i,
						(uint32_t)(symbol - view->symbols.data),
						namesake_of(view, symbol->function), NO_ID});
	}
	vec_sort(&matcher->entries, compare_entries, NULL);
}

static struct entry *end_of_name(const struct matcher *matcher, struct entry *entry)
{
	uint32_t name = entry->name;
	while (entry <= &vec_last(&matcher->entries) && entry->name == name)
		entry++;
	return entry;
}

static bool has_namesakes(const struct entry *first, const struct entry *end)
{
	for (; first + 1 < end; first++)
		if (first[0].view == first[1].view)
			return true;
	return false;
}

static void note_landmarks(struct matcher *matcher, const struct entry *first, const struct entry *end)
{
	for (const struct entry *entry = first + 1; first->view == matcher->last_view && entry < end; entry++)
		if (entry->place.line && first->place.line)
			vec_push(&matcher->landmarks,
				 (struct landmark){entry->view, entry->place.file, entry->place.line,
						   first->place.line});
}

/* Where the entry would stand in the last view's build. */
static int64_t expected_line(const struct matcher *matcher, const struct entry *entry)
{
	const struct landmark *nearest = NULL;
	vec_foreach (landmark, &matcher->landmarks)
		if (landmark->view == entry->view && landmark->line <= entry->place.line &&
		    (!nearest || landmark->line > nearest->line) &&
		    str_equal(landmark->file, entry->place.file))
			nearest = landmark;
	return entry->place.line + (nearest ? (int64_t)nearest->last_line - nearest->line : 0);
}

/* How many of their last parts two paths share. Builds are often made in different folders. */
static size_t likeness(struct str a, struct str b)
{
	size_t parts = 0;
	for (; a.len && b.len && str_equal(str_basename(a), str_basename(b)); parts++) {
		size_t part = str_basename(a).len + 1;
		a.len -= MIN(part, a.len);
		b.len -= MIN(part, b.len);
	}
	return a.len || b.len ? parts : SIZE_MAX;
}

/* The known functions in the file that is most like the entry's, unless another of its view's is more so. */
static void find_candidates(const struct matcher *matcher, size_t known, const struct entry *entry,
			    const struct entry *view_first, const struct entry *view_end, id_vec *candidates)
{
	size_t best = 1;
	for (uint32_t i = 0; i < known; i++) {
		size_t score = likeness(matcher->distinct.data[i].file, entry->place.file);
		for (const struct entry *rival = view_first; score >= best && rival < view_end; rival++)
			if (likeness(matcher->distinct.data[i].file, rival->place.file) > score)
				score = 0;
		if (score > best)
			candidates->len = 0;
		if (score >= best)
			vec_push(candidates, i);
		best = MAX(best, score);
	}
}

/* Pairs the nearest two of those that are left, until one side has none. */
static void pair_by_line(const struct matcher *matcher, struct entry *entries, size_t count,
			 id_vec *candidates)
{
	AUTO(free) int64_t *lines = xcalloc(count, sizeof *lines);
	for (size_t i = 0; i < count; i++)
		lines[i] = expected_line(matcher, &entries[i]);
	for (size_t left = MIN(count, candidates->len); left; left--) {
		uint64_t least = UINT64_MAX;
		size_t entry = 0, candidate = 0;
		for (size_t i = 0; i < count; i++) {
			for (size_t j = 0; entries[i].match == NO_ID && j < candidates->len; j++) {
				const struct namesake *known = &matcher->distinct.data[candidates->data[j]];
				uint64_t distance = 2 * (uint64_t)llabs(lines[i] - known->line) +
						    (known->column != entries[i].place.column);
				if (distance < least) {
					least = distance;
					entry = i;
					candidate = j;
				}
			}
		}
		entries[entry].match = candidates->data[candidate];
		candidates->data[candidate] = vec_last(candidates);
		candidates->len--;
	}
}

static int compare_places(const void *left, const void *right, void *places)
{
	const struct namesake *a = (struct namesake *)places + *(const uint32_t *)left,
			      *b = (struct namesake *)places + *(const uint32_t *)right;
	return COMPARE(id_pair(a->line, a->column), id_pair(b->line, b->column));
}

/* The entries are those of one name in one view. */
static void match_view(struct matcher *matcher, struct entry *first, struct entry *end)
{
	size_t known = matcher->distinct.len;
	for (struct entry *file = first, *next = first; file < end; file = next) {
		while (next < end && str_equal(next->place.file, file->place.file))
			next++;
		AUTO_VEC id_vec candidates = {0};
		find_candidates(matcher, known, file, first, end, &candidates);
		vec_sort(&candidates, compare_places, matcher->distinct.data);
		size_t count = (size_t)(next - file);
		for (size_t i = 0; candidates.len == count && i < count; i++)
			file[i].match = candidates.data[i];
		if (candidates.len != count)
			pair_by_line(matcher, file, count, &candidates);
	}
	for (struct entry *entry = first; entry < end; entry++)
		if (entry->match == NO_ID)
			entry->match = (uint32_t)vec_push(&matcher->distinct, entry->place);
}

static void match_name(struct matcher *matcher, struct entry *first, struct entry *end)
{
	matcher->distinct.len = 0;
	for (struct entry *view = first, *next = first; view < end; view = next) {
		while (next < end && next->view == view->view)
			next++;
		match_view(matcher, view, next);
	}
	SCOPED(arena_deinit) struct arena labels = {0};
	label_namesakes(&matcher->distinct,
			matcher->views[first->view]->symbols.data[first->symbol].bare_name, &labels);
	for (const struct entry *entry = first; entry < end; entry++) {
		struct view *view = matcher->views[entry->view];
		struct str label = matcher->distinct.data[entry->match].label;
		view->symbols.data[entry->symbol].name =
			(struct str){arena_copy(&view->names, label), label.len};
	}
}

static bool any_has_places(struct view *const *views, size_t count)
{
	for (size_t i = 0; i < count; i++)
		vec_foreach (symbol, &views[i]->symbols)
			if (symbol->name.len != symbol->bare_name.len)
				return true;
	return false;
}

void match_namesakes(struct view *const *views, size_t count)
{
	/* Pairing is cubic, and generated code can have any number of namesakes. Those keep their own places.
	 */
	enum { MOST_PER_VIEW = 256 };
	if (!any_has_places(views, count))
		return;
	SCOPED(matcher_deinit) struct matcher matcher = {.views = views, .last_view = (uint32_t)count - 1};
	list_entries(&matcher);
	struct entry *all = matcher.entries.data, *all_end = all + matcher.entries.len;
	for (struct entry *first = all, *end; first < all_end; first = end)
		if (!has_namesakes(first, end = end_of_name(&matcher, first)))
			note_landmarks(&matcher, first, end);
	for (struct entry *first = all, *end; first < all_end; first = end)
		if (has_namesakes(first, end = end_of_name(&matcher, first)) &&
		    (size_t)(end - first) <= MOST_PER_VIEW * count)
			match_name(&matcher, first, end);
}
