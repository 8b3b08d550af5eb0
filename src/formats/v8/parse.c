/* From JSON to a struct v8_profile. */
#include "formats/import.h"
#include "formats/v8/profile.h"

/* A node whose object has not ended yet. They are kept on the heap, since the input decides their depth. */
struct open_node {
	struct json_scope members, children;
	uint32_t index;
	uint32_t name, url;
	int64_t line, parent_id;
	bool has_parent;
	i64_vec child_ids; /* its own id may come after them */
};

struct node_parser {
	struct v8_profile *profile;
	struct builder *builder;
	struct json_reader *json;
	VEC(struct open_node) open;
};

void v8_profile_deinit(struct v8_profile *profile)
{
	vec_deinit(&profile->nodes);
	vec_deinit(&profile->links);
	vec_deinit(&profile->samples);
	vec_deinit(&profile->deltas);
	vec_deinit(&profile->timestamps);
	*profile = (struct v8_profile){0};
}

static void open_node(struct node_parser *parser, uint32_t parent)
{
	size_t index = vec_push(&parser->profile->nodes, (struct v8_node){.parent = parent});
	vec_push(&parser->open, (struct open_node){.members = json_enter(parser->json, JSON_OBJECT),
						   .index = (uint32_t)index,
						   .line = -1});
}

static uint32_t node_frame(struct node_parser *parser, const struct open_node *node)
{
	const struct profile *profile = parser->builder->profile;
	struct str name = profile_str(profile, node->name), url = profile_str(profile, node->url);
	if (str_equal(name, STR("(root)")))
		return 0;
	/* Only the old shape counts lines from 1. */
	uint32_t line = line_or_zero(node->line) + (node->line >= 0 && !parser->profile->is_nested);
	if (name.len)
		return import_script_frame(parser->builder, node->name, node->url, line);
	AUTO(free)
	char *label = url.len ? xasprintf("(anonymous %.*s:%u)", STR_ARG(str_basename(url)), line)
			      : xstrdup("(anonymous)");
	return import_script_frame(parser->builder, builder_string(parser->builder, str_from(label)),
				   node->url, line);
}

static void close_node(struct node_parser *parser)
{
	struct open_node open = vec_pop(&parser->open);
	struct v8_profile *profile = parser->profile;
	struct v8_node *node = &profile->nodes.data[open.index];
	node->frame = node_frame(parser, &open);
	vec_foreach (child, &open.child_ids)
		vec_push(&profile->links, (struct v8_link){node->id, *child});
	if (open.has_parent)
		vec_push(&profile->links, (struct v8_link){open.parent_id, node->id});
	vec_deinit(&open.child_ids);
}

static void read_place(struct node_parser *parser, struct open_node *node, const struct json_scope *member)
{
	if (json_key_is(member, "functionName"))
		node->name = builder_string(parser->builder, json_read_str(parser->json));
	else if (json_key_is(member, "url"))
		node->url = builder_string(parser->builder, json_read_str(parser->json));
	else if (json_key_is(member, "lineNumber"))
		node->line = json_read_int(parser->json);
}

static void read_node_member(struct node_parser *parser, struct open_node *open)
{
	struct json_reader *json = parser->json;
	struct v8_node *node = &parser->profile->nodes.data[open->index];
	if (json_key_is(&open->members, "id")) {
		node->id = json_read_int(json);
	} else if (json_key_is(&open->members, "hitCount")) {
		node->hits = json_read_int(json);
	} else if (json_key_is(&open->members, "parent")) {
		open->has_parent = json_peek(json) != JSON_NULL;
		open->parent_id = json_read_int(json);
	} else if (json_key_is(&open->members, "children")) {
		open->children = json_enter(json, JSON_ARRAY);
	} else if (json_key_is(&open->members, "callFrame")) {
		json_foreach_member (json, member)
			read_place(parser, open, &member);
	} else {
		read_place(parser, open, &open->members);
	}
}

/* Reads a node and those nested in it. */
static void read_node(struct node_parser *parser)
{
	struct json_reader *json = parser->json;
	open_node(parser, NO_ID);
	while (parser->open.len) {
		struct open_node *open = &vec_last(&parser->open);
		if (!json_advance(json, &open->children)) {
			open->children = (struct json_scope){0};
			if (json_advance(json, &open->members))
				read_node_member(parser, open);
			else
				close_node(parser);
		} else if (json_peek(json) == JSON_OBJECT) {
			open_node(parser, open->index);
		} else {
			vec_push(&open->child_ids, json_read_int(json));
		}
	}
}

static void read_numbers(struct json_reader *json, unsigned decimals, i64_vec *numbers)
{
	json_foreach_element (json)
		vec_push(numbers, json_read_fixed(json, decimals));
}

void v8_profile_read_member(struct v8_profile *profile, struct builder *builder, struct json_reader *json,
			    struct str key)
{
	struct node_parser parser = {.profile = profile, .builder = builder, .json = json};
	if (str_equal(key, STR("nodes"))) {
		json_foreach_element (json)
			read_node(&parser);
	} else if (str_equal(key, STR("head"))) {
		profile->is_nested = true;
		read_node(&parser);
	} else if (str_equal(key, STR("samples"))) {
		read_numbers(json, 0, &profile->samples);
	} else if (str_equal(key, STR("timeDeltas"))) {
		read_numbers(json, 3, &profile->deltas);
	} else if (str_equal(key, STR("timestamps"))) {
		read_numbers(json, 3, &profile->timestamps);
	} else if (str_equal(key, STR("startTime"))) {
		/* Other events of a trace use this key too, for values of any kind. */
		if (json_peek(json) == JSON_NUMBER && !str_to_fixed(json_read_str(json), 3, &profile->start))
			profile->start = 0;
	}
	vec_deinit(&parser.open);
}

void v8_profile_append(struct v8_profile *profile, const struct v8_profile *piece)
{
	uint32_t first_node = (uint32_t)profile->nodes.len;
	vec_foreach (node, &piece->nodes) {
		vec_push(&profile->nodes, *node);
		if (node->parent != NO_ID)
			vec_last(&profile->nodes).parent += first_node;
	}
	vec_append(&profile->links, piece->links.data, piece->links.len);
	vec_append(&profile->samples, piece->samples.data, piece->samples.len);
	vec_append(&profile->deltas, piece->deltas.data, piece->deltas.len);
	vec_append(&profile->timestamps, piece->timestamps.data, piece->timestamps.len);
	if (!profile->start)
		profile->start = piece->start;
	profile->is_nested |= piece->is_nested;
}
