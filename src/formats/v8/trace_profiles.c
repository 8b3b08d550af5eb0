#include "formats/v8/trace_profiles.h"

#include <inttypes.h>

#include "formats/v8/profile.h"

struct traced_profile {
	struct v8_profile profile;
	uint32_t thread;
};

struct trace_profiles {
	struct builder *builder;
	struct v8_profile piece; /* in the event being read */
	struct strset keys;	 /* one for each of `profiles` */
	VEC(struct traced_profile) profiles;
};

struct trace_profiles *trace_profiles_create(struct builder *builder)
{
	struct trace_profiles *profiles = xcalloc(1, sizeof *profiles);
	profiles->builder = builder;
	return profiles;
}

void trace_profiles_destroy(struct trace_profiles *profiles)
{
	if (!profiles)
		return;
	v8_profile_deinit(&profiles->piece);
	strset_deinit(&profiles->keys);
	vec_foreach (traced, &profiles->profiles)
		v8_profile_deinit(&traced->profile);
	vec_deinit(&profiles->profiles);
	free(profiles);
}

void trace_profiles_read_data(struct trace_profiles *profiles, struct json_reader *json)
{
	if (json_peek(json) != JSON_OBJECT) {
		json_skip(json);
		return;
	}
	json_foreach_member (json, data) {
		if (json_key_is(&data, "timeDeltas") || json_key_is(&data, "startTime"))
			v8_profile_read_member(&profiles->piece, profiles->builder, json, data.key);
		else if (json_key_is(&data, "cpuProfile"))
			json_foreach_member (json, member)
				v8_profile_read_member(&profiles->piece, profiles->builder, json, member.key);
	}
}

/* Takes over `key`. */
static struct traced_profile *profile_under(struct trace_profiles *profiles, char *key, uint32_t thread)
{
	uint32_t index = strset_add(&profiles->keys, str_from(key));
	free(key);
	if (index == profiles->profiles.len)
		vec_push(&profiles->profiles, (struct traced_profile){.thread = thread});
	return &profiles->profiles.data[index];
}

void trace_profiles_end_event(struct trace_profiles *profiles, struct str name, struct str id, int64_t pid,
			      uint32_t thread)
{
	struct traced_profile *traced = NULL;
	bool starts = str_equal(name, STR("Profile"));
	if (id.len && (starts || str_equal(name, STR("ProfileChunk"))))
		traced = profile_under(profiles, xasprintf("%" PRId64 " %.*s", pid, STR_ARG(id)), thread);
	else if (profiles->piece.nodes.len && str_equal(name, STR("CpuProfile")))
		traced = profile_under(profiles, xasprintf("whole %zu", profiles->profiles.len), thread);
	if (traced) {
		/* The chunks come from the sampling thread; only the start is on the sampled one. */
		if (starts)
			traced->thread = thread;
		v8_profile_append(&traced->profile, &profiles->piece);
	}
	v8_profile_deinit(&profiles->piece);
}

struct error *trace_profiles_finish(struct trace_profiles *profiles, const uint32_t *threads)
{
	vec_foreach (traced, &profiles->profiles)
		TRY(v8_profile_add_samples(&traced->profile, profiles->builder, threads[traced->thread]));
	return NULL;
}
