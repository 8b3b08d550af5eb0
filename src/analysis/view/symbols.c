#include "analysis/view/symbols.h"

#include "analysis/view/namesakes.h"
#include "base/map.h"
#include "profile/names.h"

/* Functions whose names look the same, in one module. */
struct group {
	struct symbol symbol;
	uint32_t first, last; /* functions, chained by `next` */
};

struct groups {
	VEC(struct group) all;
	struct table table;
	uint32_t *next;
};

static void groups_deinit(struct groups *groups)
{
	vec_deinit(&groups->all);
	table_deinit(&groups->table);
	free(groups->next);
}

static void add_to_group(const struct view *view, struct groups *groups, uint32_t id)
{
	const struct function *function = &view->profile->functions.data[id];
	struct str name = profile_str(view->profile, function->name);
	struct tier_name tier;
	if (view->merges_tiers[id] && tier_name_parse(name, &tier))
		name = tier.name;
	else if (!view->options.full_names)
		name = name_shorten(name);
	bool any_module = view->options.names_only;
	groups->next[id] = NO_ID;
	struct probe probe =
		table_probe(&groups->table, hash_pair(hash_bytes(name), any_module ? 0 : function->module));
	for (uint32_t known; (known = table_next(&groups->table, &probe)) != NO_ID;) {
		struct group *group = &groups->all.data[known];
		if ((any_module || group->symbol.module == function->module) &&
		    str_equal(group->symbol.name, name)) {
			groups->next[group->last] = id;
			group->last = id;
			return;
		}
	}
	struct group group = {{name, id, function->module, name}, id, id};
	table_insert(&groups->table, &probe, vec_push(&groups->all, group));
}

/* The members of a group, while it is split. */
struct member {
	uint32_t function, full_name;
	uint32_t file; /* NO_ID unless it is local */
	uint64_t place;
};
typedef VEC(struct member) member_vec;

/* Two local functions of one file are overloads, unless their whole names are equal too. So in a file where
 * no two are, the places do not count. */
static void merge_overloads(member_vec *members, size_t files)
{
	SCOPED(map_deinit) struct map first_of_name = {0};
	AUTO(free) bool *has_namesakes = xcalloc(files, sizeof *has_namesakes);
	vec_foreach (member, members) {
		if (member->file == NO_ID)
			continue;
		uint32_t *first = map_slot(&first_of_name, id_pair(member->file, member->full_name));
		*first = *first == NO_ID ? (uint32_t)(member - members->data) : *first;
		has_namesakes[member->file] |= members->data[*first].place != member->place;
	}
	vec_foreach (member, members)
		if (member->file == NO_ID || !has_namesakes[member->file])
			member->place = 0;
}

static void list_members(struct view *view, const struct groups *groups, const struct group *group,
			 member_vec *members)
{
	SCOPED(strset_deinit) struct strset files = {0};
	for (uint32_t id = group->first; id != NO_ID; id = groups->next[id]) {
		const struct function *function = &view->profile->functions.data[id];
		struct member member = {id, function->name, NO_ID, id_pair(function->line, function->column)};
		if (view->merges_tiers[id])
			member = (struct member){.function = id, .place = namesake_of(view, id).line};
		if (function->is_local || view->merges_tiers[id])
			member.file = strset_add(&files, namesake_of(view, id).file);
		vec_push(members, member);
	}
	merge_overloads(members, files.items.len);
}

static void split_group(struct view *view, const struct groups *groups, const struct group *group)
{
	AUTO_VEC member_vec members = {0};
	list_members(view, groups, group, &members);
	SCOPED(map_deinit) struct map places = {0}, numbers = {0};
	AUTO_VEC namesake_vec namesakes = {0};
	uint32_t first = (uint32_t)view->symbols.len;
	vec_foreach (member, &members) {
		uint32_t number =
			map_number(&numbers, id_pair(member->file, map_number(&places, member->place)));
		view->symbol_of_function[member->function] = first + number;
		if (number < namesakes.len)
			continue;
		vec_push(&namesakes, namesake_of(view, member->function));
		vec_push(&view->symbols, group->symbol);
		vec_last(&view->symbols).function = member->function;
		vec_last(&view->symbols).module = view->profile->functions.data[member->function].module;
	}
	label_namesakes(&namesakes, group->symbol.name, &view->names);
	for (size_t i = 0; i < namesakes.len; i++)
		view->symbols.data[first + i].name = namesakes.data[i].label;
}

static bool may_have_namesakes(const struct view *view, const struct groups *groups,
			       const struct group *group)
{
	for (uint32_t id = group->first; id != NO_ID; id = groups->next[id])
		if (view->profile->functions.data[id].is_local || view->merges_tiers[id])
			return group->first != group->last;
	return false;
}

static void find_tiers(struct view *view)
{
	const struct profile *profile = view->profile;
	view->merges_tiers = xcalloc(profile->functions.len, sizeof *view->merges_tiers);
	if (view->options.full_names || view->options.frames == FRAMES_NATIVE)
		return;
	struct tier_name tier;
	vec_foreach (frame, &profile->frames)
		if (frame->kind == FRAME_JIT && !view->merges_tiers[frame->function])
			view->merges_tiers[frame->function] = tier_name_parse(
				profile_str(profile, profile->functions.data[frame->function].name), &tier);
}

void collect_symbols(struct view *view)
{
	find_tiers(view);
	size_t count = view->profile->functions.len;
	SCOPED(groups_deinit) struct groups groups = {.next = xcalloc(count, sizeof *groups.next)};
	for (uint32_t id = 0; id < count; id++)
		add_to_group(view, &groups, id);
	view->symbol_of_function = xcalloc(count, sizeof *view->symbol_of_function);
	vec_foreach (group, &groups.all) {
		if (may_have_namesakes(view, &groups, group)) {
			split_group(view, &groups, group);
			continue;
		}
		uint32_t symbol = (uint32_t)vec_push(&view->symbols, group->symbol);
		for (uint32_t id = group->first; id != NO_ID; id = groups.next[id])
			view->symbol_of_function[id] = symbol;
	}
}
