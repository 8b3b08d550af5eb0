#include "formats/gperftools/raw_stacks.h"

#include "base/bounds.h"
#include "base/map.h"
#include "formats/import.h"
#include "resolve/resolver.h"

#define NAMING_PID 0

void raw_stacks_deinit(struct raw_stacks *raw)
{
	vec_deinit(&raw->addresses);
	vec_deinit(&raw->stacks);
	vec_deinit(&raw->samples);
	resolver_destroy(raw->resolver);
	strbuf_deinit(&raw->build);
}

uint32_t raw_stacks_end_stack(struct raw_stacks *raw)
{
	size_t start = raw->stacks.len ? vec_last(&raw->stacks).start + vec_last(&raw->stacks).len : 0;
	return (uint32_t)vec_push(&raw->stacks, (struct raw_stack){start, raw->addresses.len - start});
}

static struct resolver *resolver_of(struct raw_stacks *raw)
{
	if (!raw->resolver)
		raw->resolver = import_resolver(raw->builder, raw->source->options, 0);
	return raw->resolver;
}

/* What follows the range: "PERMISSIONS OFFSET DEVICE INODE PATH". False unless it is code. */
static bool parse_long_form(struct str line, struct mapping_event *mapping)
{
	bool is_code = str_find_char(str_next_word(&line), 'x');
	bool has_offset = str_to_hex(str_next_word(&line), &mapping->offset);
	str_next_word(&line);
	str_next_word(&line);
	mapping->path = str_trim(line);
	return is_code && has_offset;
}

/* "PATH", perhaps with "(@OFFSET)". */
static bool parse_short_form(struct str line, struct mapping_event *mapping)
{
	mapping->path = str_next_word(&line);
	struct str offset = str_next_word(&line);
	if (str_strip_prefix(&offset, STR("(@")) && str_strip_suffix(&offset, STR(")")))
		str_to_hex(offset, &mapping->offset);
	return mapping->path.len;
}

void raw_stacks_map(struct raw_stacks *raw, struct str line)
{
	line = str_trim(line);
	if (str_strip_prefix(&line, STR("build="))) {
		raw->build.len = 0;
		strbuf_add(&raw->build, line);
		return;
	}
	struct mapping_event mapping = {.pid = NAMING_PID};
	struct str range = str_next_word(&line);
	bool is_short = str_strip_suffix(&range, STR(":"));
	uint64_t end;
	if (!str_to_hex(str_split(&range, '-'), &mapping.start) || !str_to_hex(range, &end) ||
	    end <= mapping.start || !(is_short ? parse_short_form : parse_long_form)(line, &mapping))
		return;
	mapping.size = end - mapping.start;
	struct str prefix =
		str_strip_prefix(&mapping.path, STR("$build")) ? strbuf_str(&raw->build) : STR("");
	AUTO(free) char *path = xasprintf("%.*s%.*s", STR_ARG(prefix), STR_ARG(mapping.path));
	mapping.path = str_from(path);
	import_warn_if_rebuilt(raw->source, mapping.path, raw->builder);
	resolver_map(resolver_of(raw), &mapping);
}

/* The frames of each distinct address. */
struct named_addresses {
	struct map numbers;
	id_vec ends, frames;
};

static void named_addresses_deinit(struct named_addresses *named)
{
	map_deinit(&named->numbers);
	vec_deinit(&named->ends);
	vec_deinit(&named->frames);
}

static void add_frames(struct raw_stacks *raw, struct named_addresses *named, uint64_t address,
		       id_vec *frames)
{
	uint32_t number = map_number(&named->numbers, address);
	if (number == named->ends.len) {
		AUTO_VEC id_vec found = {0};
		resolver_lookup(resolver_of(raw), NAMING_PID, address, &found);
		vec_append(&named->frames, found.data, found.len);
		vec_push(&named->ends, (uint32_t)named->frames.len);
	}
	uint32_t start = number ? named->ends.data[number - 1] : 0;
	vec_append(frames, named->frames.data + start, named->ends.data[number] - start);
}

struct error *raw_stacks_finish(struct raw_stacks *raw, stack_trimmer *trim)
{
	struct builder *builder = raw->builder;
	if (!raw->resolver && raw->samples.len)
		builder_warn(builder,
			     "%s: it ends without the list of mapped files, so its addresses have no names",
			     raw->source->path);
	SCOPED(named_addresses_deinit) struct named_addresses named = {0};
	AUTO_VEC id_vec frames = {0};
	AUTO(free) uint32_t *built = xcalloc(raw->stacks.len, sizeof *built);
	for (size_t i = 0; i < raw->stacks.len; i++) {
		struct raw_stack stack = raw->stacks.data[i];
		if (stack.len > MAX_STACK_DEPTH)
			return error_new("%s: a stack is deeper than the limit of %u frames",
					 raw->source->path, MAX_STACK_DEPTH);
		frames.len = 0;
		while (stack.len)
			add_frames(raw, &named, raw->addresses.data[stack.start + --stack.len], &frames);
		trim(builder->profile, &frames);
		vec_foreach (frame, &frames)
			built[i] = builder_stack(builder, built[i], *frame);
	}
	vec_foreach (sample, &raw->samples) {
		sample->stack = built[sample->stack];
		builder_add_sample(builder, *sample);
	}
	resolver_finish(resolver_of(raw));
	return NULL;
}
