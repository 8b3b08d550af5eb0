/* The unwinder, on unwind tables and stacks that are spelled out. */
#include "elf_fixture.h"
#include "support.h"
#include "unwind/flow/flow.h"
#include "unwind/sources/binary_code.h"
#include "unwind/sources/binary_rules.h"
#include "unwind/unwinder.h"

enum { RAX = 0, RBX = 3, RDI = 5, RBP = 6, RSP = 7, RIP = 16 };

/* The functions, each 0x40 bytes long. */
enum {
	ENTRY = 0x1100,
	LEAF = 0x1140,
	PUSHES_RBP = 0x1180,
	USES_RBP = 0x11c0,
	GAP = 0x1200,
	SAVES_RBX = 0x1240,
	USES_RBX = 0x1280,
	PLT = 0x12c0,
	VFORK = 0x1300,
	SIGRETURN = 0x1340,
	STANDS_STILL = 0x1380,
	LOOPS = 0x13c0,
	DAMAGED = 0x1400,
	CLONE = 0x1440,
	LOADER = 0x1480,
	AFTER_LOADER = 0x14c0,
	FIBER_EXIT = 0x1500,
	BARE_SIGRETURN = 0x1540,
	BARE_PROLOGUE = 0x1580,
	FAR_SLOT = 0x15c0,
	HUGE_REGISTER = 0x1600,
	REMEMBERS_ALL = 0x1640,
	REALIGNS = 0x1680,
	CALLS_LEAF = 0x16c0,
	CALLS_ANY = 0x1700,
	ENDLESS = 0x1740,
	CALLS_ENDLESS = 0x1780,
};

#define STACK 0x7000
#define WORD(index) (STACK + 8 * (index))
/* A return address in a function, and the site that it gives. */
#define INTO(function) ((function) + 0x11)
#define CALL(function) ((function) + 0x10)

#define ADVANCE(bytes) (DW_CFA_advance_loc | (bytes))
#define SAVED(number, words) (DW_CFA_offset | (number)), (words)

static char *write_library(void)
{
	const struct fixture_function functions[] = {
		{ENTRY, 0x40, .rules = BYTES(DW_CFA_undefined, RIP)},
		{LEAF, 0x40, .code = STR("\xc3")},
		{PUSHES_RBP, 0x40,
		 .rules = BYTES(ADVANCE(1), DW_CFA_def_cfa_offset, 16, SAVED(RBP, 2), ADVANCE(0x20),
				DW_CFA_def_cfa_offset, 8)},
		{USES_RBP, 0x40, .rules = BYTES(DW_CFA_def_cfa, RBP, 16, SAVED(RBP, 2))},
		{SAVES_RBX, 0x40, .rules = BYTES(DW_CFA_def_cfa_offset, 16, SAVED(RBX, 2))},
		{USES_RBX, 0x40, .rules = BYTES(DW_CFA_def_cfa, RBX, 8)},
		{PLT, 0x40,
		 .rules = BYTES(DW_CFA_def_cfa_expression, 11, DW_OP_breg7, 8, DW_OP_breg16, 0, DW_OP_lit15,
				DW_OP_and, DW_OP_lit11, DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus)},
		{VFORK, 0x20, .rules = BYTES(DW_CFA_def_cfa_offset, 0, DW_CFA_register, RIP, RDI)},
		/* Its rules start a byte early, as in glibc. */
		{SIGRETURN - 1, 0x10, .is_signal_frame = true,
		 .rules = BYTES(DW_CFA_def_cfa_expression, 3, DW_OP_breg7, 0, DW_OP_deref, DW_CFA_expression,
				RIP, 2, DW_OP_breg7, 8, DW_CFA_expression, RBP, 2, DW_OP_breg7, 16)},
		{STANDS_STILL, 0x40,
		 .rules = BYTES(DW_CFA_def_cfa_offset, 0, DW_CFA_offset_extended_sf, RIP, 0x7f)},
		{LOOPS, 0x40, .rules = BYTES(DW_CFA_def_cfa_expression, 3, DW_OP_skip, 0xfd, 0xff)},
		{DAMAGED, 0x40, .rules = BYTES(DW_CFA_restore_state, 0x3f)},
		{CLONE, .code = STR("\x0f\x05\x48\x85\xc0\x7c\x18\x74\x01\xc3")},
		{LOADER, .code = BYTES([0 ... 14] = 0x90, 0xff, 0xd0, 0xf4)},
		{AFTER_LOADER, 0x10, .code = BYTES([0x20] = 0xf4)},
		{FIBER_EXIT, 0x20, .code = STR("\x48\x89\xdc\x48\x8b\x3c\x24")},
		{BARE_SIGRETURN, .code = STR("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05")},
		{BARE_PROLOGUE, .code = STR("\x55\x48\x89\xe5\x5d\xc3")},
		/* Each call ends at INTO(). */
		{CALLS_LEAF, 0x40, .rules = BYTES(DW_CFA_undefined, RIP),
		 .code = BYTES([12] = 0xe8, 0x6f, 0xfa, 0xff, 0xff)},
		{CALLS_ANY, 0x40, .rules = BYTES(DW_CFA_undefined, RIP), .code = BYTES([15] = 0xff, 0xd0)},
		{ENDLESS, .code = STR("\x50\xeb\xfd")}, /* push %rax, over and over */
		{CALLS_ENDLESS, 0x40, .rules = BYTES(DW_CFA_undefined, RIP),
		 .code = BYTES([12] = 0xe8, 0xaf, 0xff, 0xff, 0xff)},
		{FAR_SLOT, 0x40,
		 .rules = BYTES(DW_CFA_def_cfa_offset, 0x80, 0x10, DW_CFA_offset | RBP, 0x80, 2)},
		{HUGE_REGISTER, 0x40, .rules = BYTES(DW_CFA_offset_extended, 0xff, 0xff, 0xff, 0x7f, 2)},
		/* As libgcrypt's assembly ends a function. */
		{REALIGNS, 0x40,
		 .rules = BYTES(DW_CFA_def_cfa_offset, 16, DW_CFA_def_cfa_expression, 1, DW_OP_lit0,
				DW_CFA_def_cfa_register, RSP)},
		{REMEMBERS_ALL, 0x40, .rules = BYTES([0 ... 200] = DW_CFA_remember_state)},
	};
	return fixture_write((struct fixture){functions, ARRAY_LEN(functions), LOADER});
}

struct bench {
	struct binary *binary;
	struct flow_analysis *flow;
	struct arena arena;
	struct unwinder unwinder;
	struct code_map map;
	size_t lookups;
};

static bool find_code(void *context, uint64_t address, struct code *code)
{
	struct bench *bench = context;
	bench->lookups++;
	if (address - FIXTURE_CODE >= FIXTURE_CODE_SIZE)
		return false;
	*code = (struct code){address, binary_rule(&x86_64_cpu, bench->binary, address, &bench->arena)};
	return true;
}

/* The gap is like generated code that cannot be read. */
static struct derivation derive(void *context, struct derivation_request request)
{
	if (request.site - GAP < 0x40)
		return (struct derivation){{.kind = RULE_NONE}, .trusts_frame_pointer = true};
	return (struct derivation){
		flow_rule(((struct bench *)context)->flow, request.site, request.is_in_call), false};
}

static enum call_evidence check_call(void *context, uint32_t caller, uint32_t callee)
{
	return flow_check_call(((struct bench *)context)->flow, caller + 1, callee);
}

static int set_up(void **state)
{
	static const struct search_paths paths;
	struct bench *bench = *state = xcalloc(1, sizeof *bench);
	AUTO(free) char *path = write_library();
	bench->binary = binary_create(&paths, &(struct binary_request){.path = str_from(path)});
	unlink(path);
	unwinder_init(&bench->unwinder);
	bench->map = (struct code_map){find_code, bench, 1, .analyst = {bench, derive, check_call}};
	bench->flow = flow_create(binary_program(&x86_64_cpu, bench->binary, true), false);
	return binary_image(bench->binary) ? 0 : -1;
}

static int tear_down(void **state)
{
	struct bench *bench = *state;
	unwinder_deinit(&bench->unwinder);
	arena_deinit(&bench->arena);
	flow_destroy(bench->flow);
	binary_destroy(bench->binary);
	free(bench);
	return 0;
}

struct example {
	const char *name;
	uint64_t pc;
	struct str stack; /* at STACK, where %rsp points */
	struct str sites;
	enum stack_end end;
	uint64_t rax, rbx, rbp, rdi;
	struct stack_piece other;
};

static void check(struct bench *bench, const struct example *example)
{
	struct stack_piece pieces[] = {{STACK, example->stack}, example->other};
	struct snapshot snapshot = {.pc = example->pc,
				    .registers = {[RAX] = example->rax,
						  [RBX] = example->rbx,
						  [RDI] = example->rdi,
						  [RBP] = example->rbp,
						  [RSP] = STACK},
				    .known = 0x1ffff,
				    .pieces = pieces,
				    .piece_count = example->other.address ? 2 : 1};
	enum stack_end end = unwind(&bench->unwinder, &x86_64_cpu, &snapshot, &bench->map);
	AUTO_VEC u64_vec sites = {0};
	vec_foreach (site, &bench->unwinder.sites)
		vec_push(&sites, *site);
	if (end != example->end ||
	    !str_equal((struct str){(char *)sites.data, sites.len * 8}, example->sites))
		fail_msg("%s: end %d after %zu frames", example->name, end, sites.len);
}

#define CHECK_ALL(state, ...)                                    \
	do {                                                     \
		const struct example examples[] = {__VA_ARGS__}; \
		for (size_t i = 0; i < ARRAY_LEN(examples); i++) \
			check(*(state), &examples[i]);           \
	} while (0)

static void follows_plain_rules(void **state)
{
	CHECK_ALL(state, {"leaf", LEAF, WORDS(INTO(ENTRY)), WORDS(LEAF, CALL(ENTRY)), .end = END_COMPLETE},
		  {"call at the very end of a function", LEAF, WORDS(ENTRY + 0x40), WORDS(LEAF, ENTRY + 0x3f),
		   .end = END_COMPLETE},
		  {"prologue", PUSHES_RBP, WORDS(INTO(ENTRY)), WORDS(PUSHES_RBP, CALL(ENTRY)),
		   .end = END_COMPLETE},
		  {"saved frame pointer", PUSHES_RBP + 1, WORDS(WORD(3), INTO(USES_RBP), 0, 0, INTO(ENTRY)),
		   WORDS(PUSHES_RBP + 1, CALL(USES_RBP), CALL(ENTRY)), END_COMPLETE, .rbp = 1},
		  {"epilogue, with the popped slot out of the copy", PUSHES_RBP + 0x21,
		   WORDS(INTO(USES_RBP), 0, 0, INTO(ENTRY)),
		   WORDS(PUSHES_RBP + 0x21, CALL(USES_RBP), CALL(ENTRY)), END_COMPLETE, .rbp = WORD(2)},
		  {"CFA from an untouched %rbx", LEAF, WORDS(INTO(USES_RBX), 0, INTO(ENTRY)),
		   WORDS(LEAF, CALL(USES_RBX), CALL(ENTRY)), END_COMPLETE, .rbx = WORD(2)},
		  {"CFA from a saved %rbx", SAVES_RBX, WORDS(WORD(3), INTO(USES_RBX), 0, INTO(ENTRY)),
		   WORDS(SAVES_RBX, CALL(USES_RBX), CALL(ENTRY)), .end = END_COMPLETE},
		  {"rule for a register that no CPU has", HUGE_REGISTER, WORDS(INTO(ENTRY)),
		   WORDS(HUGE_REGISTER, CALL(ENTRY)), .end = END_COMPLETE},
		  {"offset from before an expression", REALIGNS, WORDS(0, INTO(ENTRY)),
		   WORDS(REALIGNS, CALL(ENTRY)), .end = END_COMPLETE},
		  {"hole within a frame", USES_RBP, WORDS(0), WORDS(USES_RBP, CALL(ENTRY)), END_COMPLETE,
		   .rbp = 0x9000, .other = {0x9000, WORDS(0, INTO(ENTRY))}},
		  {"caller on a lower stack", USES_RBP, WORDS(0), WORDS(USES_RBP, CALL(ENTRY)), END_COMPLETE,
		   .rbp = 0x3000, .other = {0x3000, WORDS(0, INTO(ENTRY))}});
}

static void follows_expressions(void **state)
{
	CHECK_ALL(state,
		  {"PLT before its push", PLT, WORDS(INTO(ENTRY)), WORDS(PLT, CALL(ENTRY)),
		   .end = END_COMPLETE},
		  {"PLT after its push", PLT + 11, WORDS(7, INTO(ENTRY)), WORDS(PLT + 11, CALL(ENTRY)),
		   .end = END_COMPLETE},
		  {"vfork", VFORK, WORDS(0), WORDS(VFORK, CALL(ENTRY)), END_COMPLETE, .rdi = INTO(ENTRY)},
		  {"register saved far down a frame", FAR_SLOT, WORDS(WORD(256)),
		   WORDS(FAR_SLOT, CALL(USES_RBP), CALL(ENTRY)), END_COMPLETE,
		   .other = {WORD(255), WORDS(INTO(USES_RBP), 0, INTO(ENTRY))}},
		  {"signal on another stack, at a function's first byte", LEAF,
		   WORDS(SIGRETURN, 0x3000, USES_RBP, 0x3008),
		   WORDS(LEAF, SIGRETURN - 1, USES_RBP, CALL(ENTRY)), END_COMPLETE,
		   .other = {0x3000, WORDS(0, 0, INTO(ENTRY))}},
		  {"signal trampoline without rules", LEAF,
		   WORDS(BARE_SIGRETURN, [21] = WORD(23), LEAF, INTO(ENTRY)),
		   WORDS(LEAF, BARE_SIGRETURN - 1, LEAF, CALL(ENTRY)), .end = END_COMPLETE});
}

static void knows_code_without_rules(void **state)
{
	CHECK_ALL(
		state,
		{"frame pointer", GAP, WORDS(0, WORD(3), INTO(GAP), 0, INTO(ENTRY)),
		 WORDS(GAP, CALL(GAP), CALL(ENTRY)), END_COMPLETE, .rbp = WORD(1)},
		{"before push %rbp", BARE_PROLOGUE, WORDS(INTO(CALLS_ANY)),
		 WORDS(BARE_PROLOGUE, CALL(CALLS_ANY)), .end = END_COMPLETE},
		{"after push %rbp", BARE_PROLOGUE + 1, WORDS(0, INTO(CALLS_ANY)),
		 WORDS(BARE_PROLOGUE + 1, CALL(CALLS_ANY)), .end = END_COMPLETE},
		{"return address after no call", BARE_PROLOGUE, WORDS(INTO(ENTRY)), WORDS(BARE_PROLOGUE),
		 .end = END_NO_RULE},
		{"after a call of another function", BARE_PROLOGUE, WORDS(INTO(CALLS_LEAF)),
		 WORDS(BARE_PROLOGUE), .end = END_NO_RULE},
		{"frame pointer that may be the caller's", ENDLESS, WORDS(0, INTO(CALLS_ANY)), WORDS(ENDLESS),
		 END_NO_RULE, .rbp = WORD(0)},
		{"frame pointer to a call of this function", ENDLESS, WORDS(0, INTO(CALLS_ENDLESS)),
		 WORDS(ENDLESS, CALL(CALLS_ENDLESS)), END_COMPLETE, .rbp = WORD(0)},
		{"parent in clone", CLONE + 2, WORDS(INTO(ENTRY)), WORDS(CLONE + 2, CALL(ENTRY)),
		 END_COMPLETE, .rax = 77},
		{"child in clone", CLONE + 2, WORDS(INTO(ENTRY)), WORDS(CLONE + 2), END_COMPLETE, .rax = 0},
		{"loader's entry", LEAF, WORDS(INTO(LOADER)), WORDS(LEAF, CALL(LOADER)), .end = END_COMPLETE},
		{"gap past the loader's entry", AFTER_LOADER + 0x20, WORDS(0), WORDS(AFTER_LOADER + 0x20),
		 .end = END_NO_RULE},
		{"fiber", LEAF, WORDS(FIBER_EXIT, INTO(LEAF)), WORDS(LEAF, FIBER_EXIT - 1),
		 .end = END_COMPLETE});
}

static void says_why_it_stopped(void **state)
{
	CHECK_ALL(state,
		  {"gap between rules", GAP, WORDS(INTO(ENTRY), INTO(ENTRY)), WORDS(GAP), .end = END_NO_RULE},
		  {"frame pointer to data", GAP, WORDS(1, 2, 3), WORDS(GAP), END_NO_RULE, .rbp = WORD(1)},
		  {"frame pointer to itself", GAP, WORDS(WORD(0), INTO(GAP)), WORDS(GAP, CALL(GAP)),
		   END_NO_RULE, .rbp = WORD(0)},
		  {"end of the copy", LEAF, WORDS(INTO(LEAF)), WORDS(LEAF, CALL(LEAF)),
		   .end = END_COPY_EXHAUSTED},
		  {"half a word", LEAF, str_head(WORDS(INTO(ENTRY)), 7), WORDS(LEAF),
		   .end = END_COPY_EXHAUSTED},
		  {"hole", LEAF, WORDS(INTO(LEAF)), WORDS(LEAF, CALL(LEAF)), END_UNREADABLE,
		   .other = {0x9000, WORDS(0)}},
		  {"return to nowhere", LEAF, WORDS(0), WORDS(LEAF), .end = END_NO_MAPPING},
		  {"stopped nowhere", 0x99999, WORDS(0), WORDS(0), .end = END_NO_MAPPING},
		  {"rule that stays", STANDS_STILL, WORDS(0, INTO(STANDS_STILL)),
		   WORDS(STANDS_STILL, CALL(STANDS_STILL)), .end = END_NO_PROGRESS},
		  {"endless expression", LOOPS, WORDS(INTO(ENTRY)), WORDS(LOOPS), .end = END_BAD_RULE},
		  {"too many remembered rows", REMEMBERS_ALL, WORDS(INTO(ENTRY)), WORDS(REMEMBERS_ALL),
		   .end = END_NO_RULE},
		  {"damaged rules", DAMAGED, WORDS(INTO(ENTRY)), WORDS(DAMAGED), .end = END_NO_RULE});
}

static void ends_a_loop_between_two_stacks(void **state)
{
	struct bench *bench = *state;
	struct stack_piece piece = {STACK, WORDS(WORD(2), INTO(USES_RBP), WORD(0), INTO(USES_RBP))};
	struct snapshot snapshot = {
		USES_RBP, {[RBP] = STACK, [RSP] = STACK}, 0x1ffff, &piece, .piece_count = 1};
	assert_int_equal(unwind(&bench->unwinder, &x86_64_cpu, &snapshot, &bench->map), END_NO_PROGRESS);
	assert_in_range(bench->unwinder.sites.len, 2, 200);
}

static void asks_once_about_each_address(void **state)
{
	enum { DEPTH = 100000 };
	struct bench *bench = *state;
	AUTO_VEC u64_vec words = {0};
	while (words.len < DEPTH)
		vec_push(&words, words.len + 1 < DEPTH ? INTO(LEAF) : INTO(ENTRY));
	struct stack_piece piece = {STACK, {(char *)words.data, DEPTH * sizeof(uint64_t)}};
	struct snapshot snapshot = {LEAF, {[RSP] = STACK}, 1 << RSP, &piece, .piece_count = 1};
	bench->map.generation++;
	bench->lookups = bench->unwinder.frames_by[BY_RULE] = 0;
	assert_int_equal(unwind(&bench->unwinder, &x86_64_cpu, &snapshot, &bench->map), END_COMPLETE);
	assert_int_equal(bench->unwinder.sites.len, DEPTH + 1);
	assert_int_equal(bench->unwinder.frames_by[BY_RULE], DEPTH);
	assert_int_equal(bench->lookups, 3);
}

/* Frames of two words each, from word `first` to the end. Some keep a frame pointer, and some only pass it
 * on. */
static void write_frames(uint64_t *words, size_t first, size_t end, uint64_t *random, uint64_t *frame_pointer)
{
	static const uint64_t functions[] = {USES_RBP, PUSHES_RBP, SAVES_RBX};
	for (size_t at = end; at > first; at -= 2) {
		*random = hash_pair(*random, at);
		uint64_t function = functions[*random % ARRAY_LEN(functions)];
		words[at - 2] = function == SAVES_RBX ? *random : *frame_pointer;
		words[at - 3] = INTO(function);
		if (function == USES_RBP)
			*frame_pointer = WORD(at - 2);
	}
}

static void a_trail_gives_the_same_frames_as_unwinding(void **state)
{
	enum { WORD_COUNT = 601, ROUNDS = 3000 };
	struct bench *bench = *state;
	uint64_t words[WORD_COUNT] = {[WORD_COUNT - 1] = INTO(ENTRY)}, random = 1;
	struct stack_piece piece = {STACK, {(char *)words, sizeof words}};
	SCOPED(trail_deinit) struct trail trail = {0};
	SCOPED(unwinder_deinit) struct unwinder plain;
	unwinder_init(&plain);
	size_t reused = 0;
	for (int round = 0; round < ROUNDS; round++) {
		/* The same outer frames each time, and inner ones that differ in depth and in kind. */
		uint64_t outer = 7, frame_pointer = 0;
		random = hash_pair(random, 0);
		size_t shared = WORD_COUNT - 2 * (random % 200), first = 1 + 2 * (random >> 8 & 31);
		write_frames(words, shared, WORD_COUNT, &outer, &frame_pointer);
		write_frames(words, first, shared, &random, &frame_pointer);
		if (round % 5 == 0) /* a word that may or may not matter */
			words[(random >> 16) % WORD_COUNT] ^= 16;
		struct snapshot snapshot = {
			LEAF,
			{[RBP] = frame_pointer + (round % 7 ? 0 : 16), [RSP] = WORD(first - 1)},
			0x1ffff,
			&piece,
			.piece_count = 1};
		enum stack_end end = unwind(&plain, &x86_64_cpu, &snapshot, &bench->map);
		reused += trail_check(&trail, bench->map.generation, plain.machine.memory);
		assert_int_equal(unwind_along(&bench->unwinder, &x86_64_cpu, &snapshot, &bench->map, &trail),
				 end);
		assert_int_equal(bench->unwinder.sites.len, plain.sites.len);
		assert_memory_equal(bench->unwinder.sites.data, plain.sites.data,
				    plain.sites.len * sizeof(uint32_t));
		assert_memory_equal(bench->unwinder.places.data, plain.places.data,
				    plain.places.len * sizeof(struct frame_place));
		words[WORD_COUNT - 1] = INTO(ENTRY);
	}
	assert_true(reused > 40 * ROUNDS);
}

static void finds_the_return_address_in_a_plt_without_rules(void **state)
{
	struct str plt = STR("\xff\x35....\xff\x25....\x0f\x1f\x40\x00"
			     "\xff\x25....\x68....\xe9....");
	static const struct {
		size_t at;
		int cfa_offset;
	} instructions[] = {{0, 16}, {6, 24}, {16, 8}, {22, 8}, {27, 16}};
	for (size_t i = 0; i < ARRAY_LEN(instructions); i++) {
		struct code_context code = {str_head(plt, instructions[i].at),
					    str_skip(plt, instructions[i].at)};
		assert_int_equal(x86_64_cpu.rule_from_code(code, LINKER_PLT).cfa_offset,
				 instructions[i].cfa_offset);
	}
}

static void reads_the_registers_of_perf(void **state)
{
	struct snapshot snapshot;
	uint64_t mask = 1 << 1 | 1 << 7 | 1 << 8 | 1 << 9 | 1 << 20; /* bx, sp, ip, flags, r12 */
	assert_true(cpu_load_perf_registers(&x86_64_cpu, mask, WORDS(11, 22, 33, 44, 55), &snapshot));
	assert_int_equal(snapshot.known, 1 << RBX | 1 << RSP | 1 << RIP | 1 << 12);
	assert_int_equal(snapshot.pc, 33);
	assert_int_equal(snapshot.registers[RBX], 11);
	assert_int_equal(snapshot.registers[12], 55);
	assert_false(cpu_load_perf_registers(&x86_64_cpu, mask, WORDS(11, 22), &snapshot));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(follows_plain_rules),
		cmocka_unit_test(follows_expressions),
		cmocka_unit_test(knows_code_without_rules),
		cmocka_unit_test(says_why_it_stopped),
		cmocka_unit_test(ends_a_loop_between_two_stacks),
		cmocka_unit_test(a_trail_gives_the_same_frames_as_unwinding),
		cmocka_unit_test(asks_once_about_each_address),
		cmocka_unit_test(finds_the_return_address_in_a_plt_without_rules),
		cmocka_unit_test(reads_the_registers_of_perf),
	};
	return cmocka_run_group_tests(tests, set_up, tear_down);
}
