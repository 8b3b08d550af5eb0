#include "binary/binary.h"

#include "base/strbuf.h"
#include "binary/binary_private.h"
#include "binary/dwarf/file.h"
#include "binary/elf/folding.h"
#include "binary/elf/relocate.h"
#include "binary/names/warnings.h"

/* Fewer take less time than starting a thread. */
#define MANY_SYMBOLS 4000

/* True only the first time. */
static bool first_time(bool *has_happened)
{
	bool is_first = !*has_happened;
	*has_happened = true;
	return is_first;
}

static void add_symbol_tables(struct binary *binary)
{
	struct symtab *symtab = &binary->symtab;
	binary_dwarf_image(binary);
	symtab->may_fold_public = is_by_folding_linker(binary->image) || is_by_folding_linker(binary->debug);
	binary->has_full_symbols = symtab_add(symtab, binary->debug, SHT_SYMTAB) ||
				   symtab_add(symtab, binary->image, SHT_SYMTAB);
	if (binary->has_full_symbols || !binary->image)
		return;
	if (!binary->embedded)
		warnings_add(&binary->warnings, symtab_open_embedded(binary->image, &binary->embedded));
	binary->has_full_symbols = symtab_add(symtab, binary->embedded, SHT_SYMTAB);
	symtab_add(symtab, binary->image, SHT_DYNSYM);
}

static bool has_many_symbols(const struct image *image)
{
	GElf_Shdr header;
	return (image_section(image, ".symtab", &header) || image_section(image, ".dynsym", &header)) &&
	       header.sh_size / sizeof(GElf_Sym) >= MANY_SYMBOLS;
}

static void inflate_sections(void *image)
{
	/* A failure comes up again when the debug information is opened. */
	error_destroy(dwarf_make_plain(image, false));
}

static void seal_symbols(void *symtab)
{
	symtab_seal(symtab);
}

/* Inflating libc's debug file or sorting LLVM's symbols takes as long as unwinding thousands of samples. So
 * the two are done side by side. */
static void prepare_names(struct binary *binary)
{
	GElf_Shdr header;
	if (binary_dwarf_image(binary) && binary->debug &&
	    image_section(binary->debug, ".debug_info", &header) && header.sh_flags & SHF_COMPRESSED) {
		head_start_begin(&binary->inflating, inflate_sections, binary->debug);
	} else if (has_many_symbols(binary->image) && first_time(&binary->has_read_symbols)) {
		add_symbol_tables(binary);
		head_start_begin(&binary->sealing, seal_symbols, &binary->symtab);
	}
}

struct binary *binary_create(const struct search_paths *paths, const struct binary_request *request)
{
	struct binary *binary = xcalloc(1, sizeof *binary);
	locator_init(&binary->locator, paths, request, &binary->warnings);
	struct error *refusal = NULL;
	binary->image = locate_binary(&binary->locator, request, &refusal);
	if (!binary->image && !binary_dwarf_image(binary) && !binary->debug)
		warnings_add(&binary->warnings, TAKE(refusal));
	error_destroy(refusal);
	if (binary->image && binary->image->is_cut_short) {
		binary->is_damaged = true;
		warnings_add(&binary->warnings, error_new("%s: the file is cut short", binary->image->name));
	}
	binary->go = go_tables_create(binary->image, &binary->warnings);
	/* A live module is opened when it is mapped, and may never be sampled. */
	if (binary->image && request->pid <= 0)
		prepare_names(binary);
	return binary;
}

struct binary *binary_for_module(const struct search_paths *paths, const struct profile *profile,
				 const struct module *module)
{
	SCOPED(strbuf_deinit) struct strbuf build_id = {0};
	strbuf_add_from_hex(&build_id, profile_str(profile, module->build_id));
	return binary_create(paths, &(struct binary_request){.path = profile_str(profile, module->path),
							     .build_id = strbuf_str(&build_id)});
}

void binary_destroy(struct binary *binary)
{
	if (!binary)
		return;
	head_start_wait(&binary->inflating);
	head_start_wait(&binary->sealing);
	debug_info_destroy(binary->debug_info);
	debug_info_destroy(binary->superseded);
	symtab_deinit(&binary->symtab);
	plt_deinit(&binary->plt);
	go_tables_destroy(binary->go);
	frame_table_deinit(&binary->eh_frame);
	frame_table_deinit(&binary->debug_frame);
	image_destroy(binary->embedded);
	image_destroy(binary->debug);
	image_destroy(binary->image);
	function_table_deinit(&binary->functions);
	strset_deinit(&binary->warnings);
	locator_deinit(&binary->locator);
	free(binary);
}

struct image *binary_image(const struct binary *binary)
{
	return binary->image ? binary->image : binary->debug;
}

struct image *binary_dwarf_image(struct binary *binary)
{
	head_start_wait(&binary->inflating);
	if (image_has_section(binary->image, ".debug_info"))
		return binary->image;
	if (first_time(&binary->has_sought_debug))
		binary->debug = locate_debug_file(&binary->locator, binary->image);
	return image_has_section(binary->debug, ".debug_info") ? binary->debug : NULL;
}

struct symtab *binary_symtab(struct binary *binary)
{
	head_start_wait(&binary->sealing);
	if (first_time(&binary->has_read_symbols))
		add_symbol_tables(binary);
	if (binary->symtab.unread.len)
		symtab_seal(&binary->symtab);
	return &binary->symtab;
}

struct debug_info *binary_debug_info(struct binary *binary)
{
	if (!first_time(&binary->has_read_debug_info))
		return binary->debug_info;
	struct image *image = binary_dwarf_image(binary);
	if (image && (image->type != ET_REL || can_relocate(image)))
		warnings_add(&binary->warnings,
			     debug_info_create(image, &binary->locator, &binary->debug_info));
	return binary->debug_info;
}

/* Notices a file that was written to while in use. From then on the binary has no names. */
static bool binary_has_changed(struct binary *binary)
{
	const struct image *changed = image_has_changed(binary->image)	 ? binary->image
				      : image_has_changed(binary->debug) ? binary->debug
									 : NULL;
	if (changed && first_time(&binary->has_changed))
		warnings_add(&binary->warnings,
			     error_new("%s was overwritten while in use, so later frames in it have no names",
				       changed->name));
	return binary->has_changed;
}

static void read_frame_table(struct binary *binary, struct image *image,
			     void (*init)(struct frame_table *, struct image *), struct frame_table *table)
{
	init(table, image);
	if (binary_has_changed(binary))
		frame_table_deinit(table);
}

const struct frame_table *binary_eh_frame(struct binary *binary)
{
	if (binary->image && first_time(&binary->has_read_eh_frame))
		read_frame_table(binary, binary->image, frame_table_init_eh_frame, &binary->eh_frame);
	return &binary->eh_frame;
}

const struct frame_table *binary_debug_frame(struct binary *binary)
{
	if (binary->has_read_debug_frame)
		return &binary->debug_frame;
	struct image *image =
		image_has_section(binary->image, ".debug_frame") ? binary->image : binary_dwarf_image(binary);
	binary->has_read_debug_frame = image != NULL; /* else a download may yet bring one */
	if (image)
		read_frame_table(binary, image, frame_table_init_debug_frame, &binary->debug_frame);
	return &binary->debug_frame;
}

const struct go_tables *binary_go_tables(struct binary *binary)
{
	return binary->go && !binary_has_changed(binary) ? binary->go : NULL;
}

bool binary_go_frame(struct binary *binary, uint64_t address, struct go_frame *frame)
{
	return binary->go && go_tables_frame(binary->go, address, frame);
}

static struct plt *binary_plt(struct binary *binary)
{
	if (binary->image && first_time(&binary->has_read_stubs))
		plt_init(&binary->plt, binary->image, binary_symtab(binary));
	return &binary->plt;
}

struct stub_target binary_stub_target(struct binary *binary, uint64_t address)
{
	return plt_target(binary_plt(binary), address);
}

const struct elf_symbol *binary_symbol(struct binary *binary, uint64_t address, struct range *extent)
{
	const struct symtab *symtab = binary_symtab(binary);
	const struct range *range = ranges_at(&symtab->ranges, address);
	if (range)
		*extent = *range;
	return range ? &symtab->symbols.data[range->id] : NULL;
}

/* For code that DWARF does not name. */
static uint32_t find_function(struct binary *binary, uint64_t address)
{
	struct elf_symbol *symbol = symtab_find(binary_symtab(binary), address);
	if (symbol)
		return symtab_function(&binary->symtab, symbol, &binary->functions);
	return plt_function(binary_plt(binary), address, &binary->functions);
}

static void find_frames(struct binary *binary, uint64_t address, symbol_frame_vec *frames)
{
	if (binary_debug_info(binary))
		debug_info_lookup(binary->debug_info, address, binary_symtab(binary), &binary->functions,
				  frames);
	uint32_t function = frames->len ? NO_ID : find_function(binary, address);
	if (function != NO_ID)
		vec_push(frames, binary->functions.frames.data[function]);
	uint32_t folded = frames->len ? folded_function(&binary->symtab, address, &binary->functions) : NO_ID;
	if (folded != NO_ID) {
		frames->data->name = binary->functions.frames.data[folded].name;
		frames->data->linkage_name = "";
	}
}

bool binary_function_range(struct binary *binary, uint64_t address, uint64_t *start, uint64_t *end)
{
	const struct range *symbol = ranges_at(&binary_symtab(binary)->ranges, address);
	struct frame_entry entry;
	if (!symbol && !frame_table_find(binary_eh_frame(binary), address, &entry))
		return false;
	struct range extent = symbol ? *symbol : entry.code;
	*start = extent.start;
	*end = extent.end;
	return true;
}

static void clear_answers(struct symbol_query *queries, size_t count)
{
	for (size_t i = 0; i < count; i++)
		queries[i] = (struct symbol_query){.address = queries[i].address};
}

void binary_lookup(struct binary *binary, struct symbol_query *queries, size_t count)
{
	function_table_forget_answers(&binary->functions);
	if (binary_has_changed(binary))
		return;
	/* In order of address, neighbours share what is in the CPU's caches. */
	AUTO_VEC range_vec order = {0};
	for (size_t i = 0; i < count; i++)
		if (!queries[i].frame_count)
			vec_push(&order, (struct range){.start = queries[i].address, .id = (uint32_t)i});
	ranges_sort(&order);
	AUTO_VEC symbol_frame_vec frames = {0};
	vec_foreach (next, &order) {
		struct symbol_query *query = &queries[next->id];
		frames.len = 0;
		find_frames(binary, query->address, &frames);
		struct frame_entry entry;
		if (frames.len)
			function_table_answer(&binary->functions, frames.data, frames.len, query);
		else if (frame_table_find(binary_eh_frame(binary), query->address, &entry))
			query->function_start = entry.code.start;
	}
	if (binary_has_changed(binary))
		clear_answers(queries, count);
}

enum module_state binary_state(struct binary *binary)
{
	if (!binary_image(binary))
		return MODULE_MISSING;
	if (binary->has_changed || (binary->is_damaged && !binary->debug))
		return MODULE_DAMAGED;
	bool is_unreadable = binary->has_read_debug_info && !binary->debug_info;
	if (binary->go || (binary_dwarf_image(binary) && !is_unreadable))
		return MODULE_DEBUG_INFO;
	binary_symtab(binary);
	return binary->has_full_symbols ? MODULE_SYMBOLS : MODULE_STRIPPED;
}

const struct strset *binary_warnings(const struct binary *binary)
{
	return &binary->warnings;
}
