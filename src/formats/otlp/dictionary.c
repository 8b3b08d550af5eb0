#include "formats/otlp/dictionary.h"

#include "formats/otlp/wire.h"

/* A stack of the view as OTLP has it: one location for a frame and those inlined into it. */
struct placement_of_stack {
	int32_t location, stack; /* each is 0 until it has been entered */
	uint32_t callers;	 /* the view's stack before the location's first frame */
};

static int32_t enter(struct otlp_dictionary *dictionary, enum otlp_table table, const void *message)
{
	dictionary->scratch.len = 0;
	wire_add_message(&dictionary->scratch, message);
	return (int32_t)strset_add(&dictionary->tables[table], strbuf_str(&dictionary->scratch));
}

void otlp_dictionary_init(struct otlp_dictionary *dictionary)
{
	*dictionary = (struct otlp_dictionary){0};
	for (enum otlp_table table = 0; table < OTLP_TABLE_COUNT; table++)
		if (table != OTLP_LINKS)
			strset_add(&dictionary->tables[table], STR(""));
	/* Some decoders insist on ids of their full lengths. */
	static uint8_t zeros[16];
	Otlp__Link link = OTLP__LINK__INIT;
	link.trace_id = (ProtobufCBinaryData){sizeof zeros, zeros};
	link.span_id = (ProtobufCBinaryData){sizeof zeros / 2, zeros};
	enter(dictionary, OTLP_LINKS, &link);
}

void otlp_dictionary_deinit(struct otlp_dictionary *dictionary)
{
	for (enum otlp_table table = 0; table < OTLP_TABLE_COUNT; table++)
		strset_deinit(&dictionary->tables[table]);
	strbuf_deinit(&dictionary->scratch);
}

void otlp_dictionary_pack(const struct otlp_dictionary *dictionary, struct strbuf *out)
{
	for (enum otlp_table table = 0; table < OTLP_TABLE_COUNT; table++)
		vec_foreach (entry, &dictionary->tables[table].items)
			wire_add_field(out, table + 1, *entry);
}

int32_t otlp_text(struct otlp_dictionary *dictionary, struct str text)
{
	return (int32_t)strset_add(&dictionary->tables[OTLP_STRINGS], text);
}

static int32_t enter_attribute(struct otlp_dictionary *dictionary, struct str key, Otlp__Value *value,
			       struct str unit)
{
	Otlp__Attribute attribute = OTLP__ATTRIBUTE__INIT;
	attribute.key_text = otlp_text(dictionary, key);
	attribute.value = value;
	attribute.unit_text = otlp_text(dictionary, unit);
	return enter(dictionary, OTLP_ATTRIBUTES, &attribute);
}

int32_t otlp_text_attribute(struct otlp_dictionary *dictionary, struct str key, struct str text)
{
	Otlp__Value value = OTLP__VALUE__INIT;
	value.kind_case = OTLP__VALUE__KIND_STRING;
	value.string = wire_bytes(text);
	return enter_attribute(dictionary, key, &value, STR(""));
}

int32_t otlp_number_attribute(struct otlp_dictionary *dictionary, struct str key, int64_t number,
			      struct str unit)
{
	Otlp__Value value = OTLP__VALUE__INIT;
	value.kind_case = OTLP__VALUE__KIND_NUMBER;
	value.number = number;
	return enter_attribute(dictionary, key, &value, unit);
}

void otlp_stacks_init(struct otlp_stacks *stacks, struct otlp_dictionary *dictionary, const struct view *view)
{
	*stacks = (struct otlp_stacks){dictionary, view,
				       xcalloc(view->stacks->len, sizeof *stacks->placements)};
}

void otlp_stacks_deinit(struct otlp_stacks *stacks)
{
	free(stacks->placements);
}

static int32_t text_of(struct otlp_stacks *stacks, uint32_t string)
{
	return otlp_text(stacks->dictionary, profile_str(stacks->view->profile, string));
}

/* Addresses are the module's own, so every mapping starts at 0. */
static int32_t enter_mapping(struct otlp_stacks *stacks, uint32_t id)
{
	if (!id)
		return 0;
	const struct profile *profile = stacks->view->profile;
	const struct module *module = &profile->modules.data[id];
	int32_t build_id = 0;
	if (module->build_id)
		build_id = otlp_text_attribute(stacks->dictionary, STR(KEY_BUILD_ID),
					       profile_str(profile, module->build_id));
	Otlp__Mapping mapping = OTLP__MAPPING__INIT;
	mapping.end = UINT64_MAX;
	mapping.path_text = text_of(stacks, module->path);
	mapping.attributes = &build_id;
	mapping.n_attributes = build_id != 0;
	return enter(stacks->dictionary, OTLP_MAPPINGS, &mapping);
}

/* A line has no file but its function's, so a function is entered once for each file that it has code in. */
static int32_t enter_function(struct otlp_stacks *stacks, uint32_t frame_id)
{
	const struct view *view = stacks->view;
	const struct frame *frame = &view->profile->frames.data[frame_id];
	const struct function *function = &view->profile->functions.data[frame->function];
	const struct symbol *symbol = &view->symbols.data[view_frame_symbol(view, frame_id)];
	uint32_t file = frame->file ? frame->file : function->file;
	Otlp__Function entry = OTLP__FUNCTION__INIT;
	entry.name_text = otlp_text(stacks->dictionary, symbol->name.len ? symbol->name : STR(UNKNOWN_NAME));
	/* Readers would merge namesakes again by their linkage name. */
	entry.linkage_name_text =
		symbol->name.len == symbol->bare_name.len ? text_of(stacks, function->linkage_name) : 0;
	entry.file_text = text_of(stacks, file);
	entry.start_line = file == function->file ? function->line : 0;
	return enter(stacks->dictionary, OTLP_FUNCTIONS, &entry);
}

static uint32_t frame_module(const struct profile *profile, uint32_t frame)
{
	return profile->functions.data[profile->frames.data[frame].function].module;
}

/* A filter may have taken away the frame that it was inlined into. */
static bool continues_location(const struct view *view, struct stack stack)
{
	return view->profile->frames.data[stack.frame].inlined && stack.parent != EMPTY_STACK &&
	       frame_module(view->profile, stack.frame) ==
		       frame_module(view->profile, view->stacks->data[stack.parent].frame);
}

static struct str frame_type(enum frame_kind kind)
{
	static const char *const types[FRAME_KIND_COUNT] = {[FRAME_KERNEL] = "kernel",
							    [FRAME_JIT] = "jit",
							    [FRAME_MARKER] = "marker",
							    [FRAME_SCRIPT] = "script"};
	return str_from(types[kind] ? types[kind] : "native");
}

static void place(struct otlp_stacks *stacks, uint32_t innermost, struct placement_of_stack *placement)
{
	const struct view *view = stacks->view;
	AUTO_VEC VEC(Otlp__Line) lines = {0};
	placement->callers = innermost;
	for (bool continues = true; continues;) {
		struct stack stack = view->stacks->data[placement->callers];
		Otlp__Line line = OTLP__LINE__INIT;
		line.function = enter_function(stacks, stack.frame);
		line.line = view->profile->frames.data[stack.frame].line;
		vec_push(&lines, line);
		continues = continues_location(view, stack);
		placement->callers = stack.parent;
	}
	AUTO_VEC VEC(Otlp__Line *) pointers = {0};
	vec_foreach (line, &lines)
		vec_push(&pointers, line);
	uint32_t frame = view->stacks->data[innermost].frame;
	int32_t type = otlp_text_attribute(stacks->dictionary, STR(KEY_FRAME_TYPE),
					   frame_type(view->profile->frames.data[frame].kind));
	Otlp__Location location = OTLP__LOCATION__INIT;
	location.mapping = enter_mapping(stacks, frame_module(view->profile, frame));
	location.address = view->profile->frames.data[frame].address;
	location.lines = pointers.data;
	location.n_lines = pointers.len;
	location.attributes = &type;
	location.n_attributes = 1;
	placement->location = enter(stacks->dictionary, OTLP_LOCATIONS, &location);
}

int32_t otlp_stack(struct otlp_stacks *stacks, uint32_t id)
{
	if (id == EMPTY_STACK || stacks->placements[id].stack)
		return stacks->placements[id].stack;
	AUTO_VEC VEC(int32_t) locations = {0};
	for (uint32_t at = id; at != EMPTY_STACK; at = stacks->placements[at].callers) {
		if (!stacks->placements[at].location)
			place(stacks, at, &stacks->placements[at]);
		vec_push(&locations, stacks->placements[at].location);
	}
	Otlp__Stack stack = OTLP__STACK__INIT;
	stack.locations = locations.data;
	stack.n_locations = locations.len;
	return stacks->placements[id].stack = enter(stacks->dictionary, OTLP_STACKS, &stack);
}
