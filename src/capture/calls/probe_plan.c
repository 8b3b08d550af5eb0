#include "capture/calls/probe_plan.h"

#include "binary/contents.h"
#include "binary/names/demangle.h"
#include "capture/calls/function_code.h"
#include "capture/calls/protocol.h"
#include "profile/names.h"

enum { NAMES_LISTED = 5, MOST_DEBUG_BYTES = 32 << 20 };

/* Functions by which control leaves calls without returning from them. */
static const struct {
	const char *name;
	unsigned roles;
} escapes[] = {
	{"longjmp", PROBE_THROW},
	{"_longjmp", PROBE_THROW},
	{"siglongjmp", PROBE_THROW},
	{"__longjmp_chk", PROBE_THROW},
	{"__cxa_throw", PROBE_THROW},
	{"__cxa_rethrow", PROBE_THROW},
	{"__cxa_begin_catch", PROBE_CATCH},
	{"_Unwind_Resume", PROBE_CATCH | PROBE_THROW}, /* a frame's destructors have run */
	{"rust_panic", PROBE_THROW},
	{"__rustc::rust_panic", PROBE_THROW},
	{"runtime.gopanic", PROBE_THROW},
};

struct error *probe_search_init(struct probe_search *search, const struct cpu *cpu,
				const name_vec *expressions)
{
	*search = (struct probe_search){.cpu = cpu};
	vec_foreach (expression, expressions) {
		struct str text = str_from(*expression), bare = text;
		str_strip_prefix(&bare, STR("^"));
		str_strip_suffix(&bare, STR("$"));
		vec_push(&search->wanted, (struct wanted_functions){.text = text, .near.wanted = bare});
		AUTO(error_destroy)
		struct error *err = pattern_create(*expression, &vec_last(&search->wanted).pattern);
		/* A name such as operator[] or main.(*T).f need not be a valid pattern. */
		if (err && !str_find(text, STR("operator")) && !str_find(text, STR("(*")))
			return TAKE(err);
	}
	return NULL;
}

void probe_search_deinit(struct probe_search *search)
{
	vec_foreach (wanted, &search->wanted)
		pattern_destroy(wanted->pattern);
	vec_deinit(&search->wanted);
	strset_deinit(&search->names);
	strset_deinit(&search->inlined);
	strset_deinit(&search->looping);
	strset_deinit(&search->undecodable);
	strset_deinit(&search->choosers);
	strset_deinit(&search->unread);
	strset_deinit(&search->undescribed);
}

/* As for --focus: the name as it is shown matches the pattern, or any form of it is the text itself. */
static bool is_wanted(struct wanted_functions *wanted, struct str name, struct str symbol)
{
	struct str text = wanted->text, shown = name_shorten(name);
	return str_equal(text, shown) || str_equal(text, name) || str_equal(text, symbol) ||
	       (wanted->pattern && pattern_matches(wanted->pattern, shown));
}

static bool is_wanted_by_any(struct probe_search *search, struct str name, struct str symbol)
{
	vec_foreach (wanted, &search->wanted)
		if (is_wanted(wanted, name, symbol))
			return true;
	return false;
}

static struct str name_of(const char *symbol, struct strbuf *scratch)
{
	scratch->len = 0;
	return demangle(str_from(symbol), scratch) ? strbuf_str(scratch) : symbol_base_name(str_from(symbol));
}

static void offer_name(struct probe_search *search, struct str name)
{
	vec_foreach (wanted, &search->wanted) {
		struct near_names trial = wanted->near;
		near_names_offer(&trial, name);
		if (wanted->probed ||
		    memcmp(trial.best, wanted->near.best, MOST_NEAR_NAMES * sizeof *trial.best) == 0)
			continue;
		uint32_t kept = strset_add(&search->names, name);
		near_names_offer(&wanted->near, search->names.items.data[kept]);
	}
}

struct planning {
	struct probe_search *search;
	struct binary *binary;
	struct map *probes;
	struct map functions; /* by start: an index into `code`, or NO_ID if it cannot be probed */
	VEC(struct function_code) code;
};

static void planning_deinit(struct planning *plan)
{
	map_deinit(&plan->functions);
	vec_foreach (code, &plan->code)
		function_code_deinit(code);
	vec_deinit(&plan->code);
}

static void add_probe(struct planning *plan, uint64_t address, unsigned roles)
{
	if (!address)
		return;
	struct go_frame frame;
	uint32_t *slot = map_slot(plan->probes, address);
	*slot = (*slot == NO_ID ? 0 : *slot) | roles |
		(binary_go_frame(plan->binary, address, &frame) ? PROBE_IN_GO : 0);
}

static unsigned escape_roles(struct str name)
{
	for (size_t i = 0; i < ARRAY_LEN(escapes); i++)
		if (str_equal(name, str_from(escapes[i].name)))
			return escapes[i].roles;
	/* The C++ libraries have one for each exception of theirs, such as std::__throw_out_of_range. */
	return str_starts_with(name, STR("std::")) && str_find(name, STR("::__throw_")) ? PROBE_THROW : 0;
}

static void add_escape(struct planning *plan, struct str name, uint64_t address)
{
	unsigned roles = escape_roles(name_shorten(name));
	if (roles)
		add_probe(plan, place_probe(plan->search->cpu, binary_image(plan->binary), address), roles);
}

static bool read_function(struct planning *plan, uint64_t start)
{
	size_t known = plan->functions.entries.len;
	uint32_t *index = map_slot(&plan->functions, start);
	struct function_code code;
	if (plan->functions.entries.len == known)
		return *index != NO_ID;
	if (function_code_init(&code, plan->search->cpu, plan->binary, start))
		*index = (uint32_t)vec_push(&plan->code, code);
	else
		function_code_deinit(&code);
	return *index != NO_ID;
}

static void take_match(struct planning *plan, const struct elf_symbol *symbol, struct str name)
{
	struct probe_search *search = plan->search;
	if (symbol->is_chooser)
		strset_add(&search->choosers, name_shorten(name));
	else if (!read_function(plan, symbol->address))
		strset_add(&search->undecodable, name_shorten(name));
	else
		vec_foreach (wanted, &search->wanted)
			wanted->probed += is_wanted(wanted, name, str_from(symbol->name));
	uint32_t index = map_get(&plan->functions, symbol->address);
	if (index < plan->code.len && plan->code.data[index].loops)
		strset_add(&search->looping, name_shorten(name));
}

/* A piece that the compiler split off is entered from its function, or from an inlined copy of that. */
static bool starts_function(const struct symtab *symtab, const struct elf_symbol *symbol)
{
	const struct range *range = ranges_at(&symtab->ranges, symbol->address);
	return range && range->start == symbol->address && !strstr(symbol->name, ".cold") &&
	       !strstr(symbol->name, ".part.");
}

static struct error *find_functions(struct planning *plan)
{
	struct probe_search *search = plan->search;
	const struct symtab *symtab = binary_code_symbols(plan->binary);
	SCOPED(strbuf_deinit) struct strbuf scratch = {0};
	vec_foreach (symbol, &symtab->symbols) {
		if (!starts_function(symtab, symbol))
			continue;
		struct str name = name_of(symbol->name, &scratch);
		add_escape(plan, name, symbol->address);
		if (is_wanted_by_any(search, name, str_from(symbol->name)))
			take_match(plan, symbol, name);
		else
			offer_name(search, name_shorten(name));
		if (search->functions + plan->code.len > MAX_PROBED_FUNCTIONS)
			return error_new(
				"--calls matches more functions than the limit of %d, such as %.*s in %s; "
				"write ^NAME$ for one function",
				MAX_PROBED_FUNCTIONS, STR_ARG(name_shorten(name)),
				binary_image(plan->binary)->name);
	}
	search->functions += plan->code.len;
	vec_foreach (wanted, &search->wanted)
		TRY(pattern_check(wanted->pattern));
	return NULL;
}

/* True if it has a tail jump whose end only a return site can tell. */
static bool add_function_probes(struct planning *plan, const struct function_code *code)
{
	bool has_tails = false;
	vec_foreach (exit, &code->exits) {
		bool to_probed =
			exit->is_certain && exit->target && map_get(&plan->functions, exit->target) != NO_ID;
		has_tails |= !exit->is_return && !to_probed;
		/* Without its probe, as on x86 with a notrack prefix, a jump is a switch and not a call. */
		if (place_probe(plan->search->cpu, binary_image(plan->binary), exit->address))
			add_probe(plan, exit->address,
				  exit->is_return ? PROBE_RETURN
						  : PROBE_TAIL_JUMP | (to_probed ? PROBE_TO_PROBED : 0));
	}
	add_probe(plan, code->entry,
		  PROBE_ENTRY | (code->loops ? PROBE_LOOPS : 0) | (has_tails ? PROBE_HAS_TAILS : 0));
	return has_tails;
}

static void add_all_probes(struct planning *plan)
{
	AUTO_VEC u64_vec with_tails = {0};
	AUTO_VEC u64_vec sites = {0};
	vec_foreach (function, &plan->functions.entries)
		if (function->value != NO_ID && add_function_probes(plan, &plan->code.data[function->value]))
			vec_push(&with_tails, function->key);
	if (with_tails.len)
		find_return_sites(plan->search->cpu, plan->binary, &with_tails, &sites);
	vec_foreach (site, &sites)
		add_probe(plan, place_probe(plan->search->cpu, binary_image(plan->binary), *site),
			  PROBE_RETURN_SITE);
	const struct plt *plt = binary_stubs(plan->binary);
	SCOPED(strbuf_deinit) struct strbuf scratch = {0};
	vec_foreach (stub, &plt->stubs)
		add_escape(plan, name_of(plt->targets.data[stub->id].name, &scratch), stub->start);
}

static void find_inlined(struct probe_search *search, struct binary *binary, bool has_matches)
{
	struct str file = str_basename(str_from(binary_image(binary)->name));
	if (has_matches && !binary_has_debug_info(binary))
		strset_add(&search->undescribed, file);
	SCOPED(strset_deinit) struct strset names = {0};
	if (!binary_list_inlined(binary, MOST_DEBUG_BYTES, &names))
		strset_add(&search->unread, file);
	vec_foreach (name, &names.items)
		if (is_wanted_by_any(search, *name, *name))
			strset_add(&search->inlined, name_shorten(*name));
}

struct error *probe_search_binary(struct probe_search *search, struct binary *binary, bool is_installed,
				  struct map *probes)
{
	SCOPED(planning_deinit) struct planning plan = {.search = search, .binary = binary, .probes = probes};
	TRY(find_functions(&plan));
	if (is_installed && !plan.code.len) {
		map_deinit(probes);
		return NULL;
	}
	add_all_probes(&plan);
	if (!is_installed)
		find_inlined(search, binary, plan.code.len);
	return NULL;
}

static void add_list(struct strbuf *out, const struct strset *names, const char *what)
{
	size_t count = names->items.len;
	for (size_t i = 0; i < count && i < NAMES_LISTED; i++)
		strbuf_printf(out, "%s%s%s",
			      i		 ? ", "
			      : out->len ? "; "
					 : "",
			      i ? "" : what, names->items.data[i].ptr);
	if (count > NAMES_LISTED)
		strbuf_printf(out, " and %zu more", count - NAMES_LISTED);
}

void probe_search_add_gaps(const struct probe_search *search, struct strbuf *out)
{
	add_list(out, &search->inlined, "inlined copies cannot be probed, so calls are missing of ");
	add_list(out, &search->undecodable, "code that cannot be decoded or probed safely leaves out ");
	add_list(out, &search->choosers,
		 "one of several versions is picked at load time, and must be named instead, of ");
	add_list(out, &search->looping,
		 "a loop at the very start meets the probe at each turn, which lengthens the calls of ");
	add_list(out, &search->unread,
		 "inlined copies cannot be probed, and were not looked for in the large ");
	add_list(out, &search->undescribed,
		 "inlined copies cannot be probed, and only debug information would tell of any in ");
}

struct error *probe_search_check(const struct probe_search *search)
{
	vec_foreach (wanted, &search->wanted) {
		if (wanted->probed)
			continue;
		SCOPED(strbuf_deinit) struct strbuf gaps = {0}, question = {0};
		probe_search_add_gaps(search, &gaps);
		near_names_add_question(&question, &wanted->near);
		return error_new("--calls '%s' matches no function%s%s%s\n"
				 "The program and the libraries that it links were searched; --calls-in FILE "
				 "adds another.",
				 wanted->text.ptr, gaps.len ? " that can be probed: " : "",
				 strbuf_cstr(&gaps), strbuf_cstr(&question));
	}
	return NULL;
}
