#include "resolve/naming/untabled_source.h"

#include "unwind/flow/references.h"
#include "unwind/sources/binary_code.h"

/* Reading through code takes about 12 ms for each megabyte. */
#define MOST_CODE_BYTES (24 << 20)
#define LITTLE_CODE_BYTES (1 << 20)
#define SMALL_GAP_BYTES 512

struct untabled {
	struct binary *binary;
	struct program program; /* without a CPU until it is needed */
	bool has_references;
	reference_vec references;
};

static void *open_untabled(const struct code_origin *origin)
{
	struct untabled *untabled = xcalloc(1, sizeof *untabled);
	untabled->binary = origin->binary;
	return untabled;
}

static void close_untabled(void *state)
{
	struct untabled *untabled = state;
	if (untabled->program.cpu)
		untabled->program.release(untabled->program.context);
	vec_deinit(&untabled->references);
	free(untabled);
}

static bool open_program(struct untabled *untabled)
{
	const struct image *image = binary_image(untabled->binary);
	const struct cpu *cpu = cpu_find(image->machine);
	if (!untabled->program.cpu && cpu && !image->is_debug_only && image->type != ET_REL)
		untabled->program = binary_program(cpu, untabled->binary, true);
	return untabled->program.cpu;
}

static bool has_tables_ahead(struct program *program, uint64_t address)
{
	struct code_symbol symbol;
	for (uint64_t distance = 0; distance < SMALL_GAP_BYTES; distance += 16)
		if (program_symbol(program, address + distance, &symbol) && symbol.has_size)
			return true;
	return false;
}

/* Nearly every file has a few routines of the C runtime without tables, and those are worth little waiting.
 */
static bool read_references(struct untabled *untabled, uint64_t address)
{
	struct program *program = &untabled->program;
	if (untabled->has_references)
		return true;
	uint64_t bytes = 0;
	vec_foreach (segment, &binary_image(untabled->binary)->segments)
		bytes += segment->executable ? segment->file_size : 0;
	if (bytes > MOST_CODE_BYTES || (bytes > LITTLE_CODE_BYTES && has_tables_ahead(program, address)))
		return false;
	references_find(program, &untabled->references);
	return untabled->has_references = true;
}

/* A sample in the PLT is not worth reading all the code for. */
static bool is_in_doubt(struct untabled *untabled, const struct symbol_query *query)
{
	struct range extent;
	GElf_Shdr text;
	const struct elf_symbol *symbol = binary_symbol(untabled->binary, query->address, &extent);
	return !query->function_start && (symbol ? !symbol->has_size : !query->frame_count) &&
	       (!image_section(binary_image(untabled->binary), ".text", &text) ||
		query->address - text.sh_addr < text.sh_size);
}

static void look_up(void *state, struct symbol_query *queries, size_t count)
{
	struct untabled *untabled = state;
	if (!count || binary_state(untabled->binary) != MODULE_STRIPPED)
		return;
	for (struct symbol_query *query = queries; query < queries + count; query++) {
		if (!is_in_doubt(untabled, query) || !open_program(untabled) ||
		    !read_references(untabled, query->address))
			continue;
		struct code_symbol symbol = {0};
		program_symbol(&untabled->program, query->address, &symbol);
		if (symbol.has_size) /* it has an FDE */
			continue;
		uint64_t start =
			references_function_start(&untabled->references, &untabled->program, query->address);
		if (start > symbol.start)
			*query = (struct symbol_query){query->address, query->time, .function_start = start};
	}
}

const struct symbol_source untabled_source = {
	.kind = CODE_FILE, .open = open_untabled, .lookup = look_up, .close = close_untabled};
