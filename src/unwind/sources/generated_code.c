#include "unwind/sources/generated_code.h"

#include "base/clock.h"
#include "base/process_memory.h"
#include "binary/elf/frame_table.h"
#include "unwind/dwarf/cfi.h"
#include "unwind/flow/rows.h"

#define PAGE_BYTES 4096
/* Rules that were derived from live code are trusted for this long before it is compared again. */
#define LIVE_CODE_NS (100 * NS_PER_MS)
#define MAX_KEPT_BYTES (32 << 20)

/* One function of the jitdump, or one page of the process. */
struct chunk {
	uint64_t address;
	char *bytes;
	size_t size;
	uint32_t dump_id;  /* NO_ID for a page */
	struct str tables; /* .eh_frame */
	int64_t read_at;
};

struct generated_code {
	const struct cpu *cpu;
	struct code_moment moment;
	int64_t dump_read_at;
	int64_t fresh_since; /* pages that were read before are read again */
	struct arena last_rule;

	/* These are dropped together, once code that was analysed has changed. */
	bool is_stale;
	struct flow_analysis *flow;
	VEC(struct chunk) chunks;
	struct map pages;	       /* chunks by address */
	struct rows dumped;	       /* the others */
	struct map failures;	       /* of the flow analysis, by address */
	VEC(struct rule) last_resorts; /* for those */
	struct arena arena;
	size_t kept_bytes;
};

struct generated_code *generated_code_create(const struct cpu *cpu)
{
	struct generated_code *code = xcalloc(1, sizeof *code);
	code->cpu = cpu;
	return code;
}

static void forget(struct generated_code *code)
{
	flow_destroy(TAKE(code->flow));
	vec_deinit(&code->chunks);
	map_deinit(&code->pages);
	rows_deinit(&code->dumped);
	map_deinit(&code->failures);
	vec_deinit(&code->last_resorts);
	arena_deinit(&code->arena);
	code->is_stale = false;
	code->kept_bytes = 0;
}

void generated_code_destroy(struct generated_code *code)
{
	if (!code)
		return;
	forget(code);
	arena_deinit(&code->last_rule);
	free(code);
}

static char *keep_bytes(struct generated_code *code, size_t size)
{
	code->kept_bytes += size;
	return arena_alloc(&code->arena, size + 1);
}

static struct str read_dump(struct generated_code *code, struct jit_extent extent)
{
	char *bytes = keep_bytes(code, extent.size);
	return (struct str){bytes, jit_extent_read(extent, bytes)};
}

static const struct chunk *dumped_chunk(struct generated_code *code, uint64_t address)
{
	struct jit_contents contents;
	if (!code->moment.dump ||
	    !jit_symbols_contents(code->moment.dump, address, code->moment.time, &contents))
		return NULL;
	uint32_t id = rows_find(&code->dumped, address);
	if (id != NO_ID && code->chunks.data[id].dump_id == contents.id)
		return &code->chunks.data[id];
	code->is_stale |=
		id != NO_ID || (code->flow && flow_has_rule(code->flow, address) && !code->moment.tid);
	if (code->kept_bytes > 2 * MAX_KEPT_BYTES)
		return NULL;
	struct str bytes = read_dump(code, contents.code);
	struct chunk chunk = {contents.start, (char *)bytes.ptr, bytes.len, contents.id,
			      .tables = read_dump(code, contents.eh_frame)};
	rows_add(&code->dumped, chunk.address, chunk.address + contents.code.size,
		 (uint32_t)vec_push(&code->chunks, chunk));
	return &vec_last(&code->chunks);
}

/* A process that has ended leaves the page as it was read last. */
static void read_page(struct generated_code *code, struct chunk *page)
{
	char bytes[PAGE_BYTES + CODE_OVERLAP];
	ssize_t size = read_process_memory(code->moment.tid, page->address, bytes, sizeof bytes);
	page->read_at = clock_ns(CLOCK_MONOTONIC);
	if (size <= 0 || ((size_t)size == page->size && memcmp(bytes, page->bytes, page->size) == 0))
		return;
	for (size_t i = 0; i < page->size && i < (size_t)size && !code->is_stale; i++)
		code->is_stale = bytes[i] != page->bytes[i] && flow_has_rule(code->flow, page->address + i);
	if (page->size)
		map_deinit(&code->failures);
	page->size = (size_t)size;
	memcpy(page->bytes, bytes, page->size);
}

static const struct chunk *live_chunk(struct generated_code *code, uint64_t address)
{
	if (!code->moment.tid || code->kept_bytes > 2 * MAX_KEPT_BYTES)
		return NULL;
	address -= address % PAGE_BYTES;
	uint32_t *id = map_slot(&code->pages, address);
	if (*id == NO_ID)
		*id = (uint32_t)vec_push(&code->chunks,
					 (struct chunk){address, keep_bytes(code, PAGE_BYTES + CODE_OVERLAP),
							.dump_id = NO_ID, .read_at = INT64_MIN});
	struct chunk *page = &code->chunks.data[*id];
	if (page->read_at < code->fresh_since)
		read_page(code, page);
	return page;
}

static struct code_piece read_code(void *context, uint64_t address)
{
	const struct chunk *chunk = dumped_chunk(context, address);
	chunk = chunk ? chunk : live_chunk(context, address);
	return chunk ? (struct code_piece){chunk->address, {chunk->bytes, chunk->size}}
		     : (struct code_piece){0};
}

static struct program program_of(struct generated_code *code)
{
	return (struct program){code->cpu, code, .read = read_code};
}

/* Brings the code at the address up to date. */
static void prepare(struct generated_code *code, struct code_moment moment, uint64_t address)
{
	code->moment = moment;
	if (moment.dump && (!code->dump_read_at || (moment.tid && moment.time > code->dump_read_at))) {
		code->dump_read_at = clock_ns(CLOCK_MONOTONIC);
		jit_symbols_refresh(moment.dump);
	}
	bool is_known = code->flow &&
			(flow_has_rule(code->flow, address) || map_get(&code->failures, address) != NO_ID);
	code->fresh_since = moment.time - (is_known ? LIVE_CODE_NS : 0);
	if (code->flow)
		read_code(code, address);
	if (code->is_stale || code->kept_bytes > MAX_KEPT_BYTES)
		forget(code);
	if (!code->flow)
		code->flow = flow_create(program_of(code), false);
}

/* The tables count their addresses as if they followed the code, which is where `perf inject` puts them. */
static bool rule_from_tables(struct generated_code *code, uint64_t address, struct rule *rule)
{
	const struct chunk *chunk = dumped_chunk(code, address);
	if (!chunk || !chunk->tables.len)
		return false;
	SCOPED(frame_table_deinit) struct frame_table table;
	frame_table_init_bytes(&table, chunk->tables, chunk->address + (chunk->size + 7) / 8 * 8,
			       code->cpu->word_size == 8);
	uint64_t row_end;
	arena_deinit(&code->last_rule);
	return cfi_rule(code->cpu, &table, address, &code->last_rule, rule, &row_end) &&
	       (rule->kind == RULE_OFFSETS || rule->kind == RULE_EXPRESSIONS);
}

struct rule generated_code_rule(struct generated_code *code, struct code_moment moment, uint64_t address,
				bool is_in_call)
{
	prepare(code, moment, address);
	struct rule rule;
	if (rule_from_tables(code, address, &rule))
		return rule;
	uint32_t known = map_get(&code->failures, address);
	if (known != NO_ID)
		return code->last_resorts.data[known];
	rule = flow_rule(code->flow, address, is_in_call);
	if (rule.kind != RULE_NONE)
		return rule;
	rule = flow_rule_in_runtime(code->flow, address, true, rule);
	code->last_resorts.len = code->failures.entries.len;
	*map_slot(&code->failures, address) = (uint32_t)vec_push(&code->last_resorts, rule);
	return rule;
}

bool generated_code_lacks_call(struct generated_code *code, struct code_moment moment,
			       uint64_t return_address)
{
	prepare(code, moment, return_address - 1);
	struct program program = program_of(code);
	struct calls calls = program_calls_before(&program, return_address);
	return !calls.direct_length && !calls.indirect_length &&
	       program_bytes(&program, return_address - 1).len;
}
