/* Interning sets of labels. */
#include "base/bounds.h"
#include "profile/building/builder.h"

static uint64_t hash_labels(const struct label *labels, struct label_set set)
{
	uint64_t hash = set.large_count;
	for (size_t i = 0; i < set.len; i++)
		hash = hash_pair(hash ^ id_pair(labels[i].name, labels[i].text), (uint64_t)labels[i].number);
	return hash;
}

static bool labels_equal(const struct label *a, const struct label *b, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (a[i].name != b[i].name || a[i].kind != b[i].kind || a[i].text != b[i].text ||
		    a[i].number != b[i].number)
			return false;
	return true;
}

/* `labels` are those of `set`, whose `first` is ignored. NO_ID if there is no room for it. */
static uint32_t intern(struct builder *builder, const struct label *labels, struct label_set set)
{
	struct profile *profile = builder->profile;
	vec_reserve(&profile->labels, set.len);
	struct probe probe = table_probe(&builder->label_sets, hash_labels(labels, set));
	for (uint32_t id; (id = table_next(&builder->label_sets, &probe)) != NO_ID;) {
		const struct label_set *known = &profile->label_sets.data[id];
		if (known->len == set.len && known->large_count == set.large_count &&
		    labels_equal(profile->labels.data + known->first, labels, set.len))
			return id;
	}
	if (profile->label_sets.len == MAX_LABEL_SETS || profile->labels.len + set.len >= NO_ID)
		return NO_ID;
	set.first = (uint32_t)profile->labels.len;
	vec_append(&profile->labels, labels, set.len);
	return table_insert(&builder->label_sets, &probe, vec_push(&profile->label_sets, set));
}

uint32_t builder_labels(struct builder *builder, const struct label *labels, size_t count)
{
	uint32_t id = count ? intern(builder, labels, (struct label_set){.len = (uint32_t)count}) : 0;
	if (id != NO_ID)
		return id;
	builder_warn(
		builder,
		"there are more sets of labels than the limit of %d; samples with further ones have none",
		MAX_LABEL_SETS);
	return 0;
}

void builder_set_count(struct builder *builder, struct sample *sample, uint32_t count)
{
	sample->count = count < LARGE_COUNT ? count : LARGE_COUNT;
	if (count < LARGE_COUNT)
		return;
	struct profile *profile = builder->profile;
	struct label_set set = profile->label_sets.data[sample->labels];
	set.large_count = count;
	/* Room first, so that the labels do not move while they are copied. */
	vec_reserve(&profile->labels, set.len);
	uint32_t id = intern(builder, profile->labels.data + set.first, set);
	if (id == NO_ID)
		builder_fail(builder, error_new("more sets of labels than the limit of %d", MAX_LABEL_SETS));
	else
		sample->labels = id;
}
