#include "capture/calls/function_code.h"

#include "binary/contents.h"
#include "binary/names/demangle.h"
#include "unwind/sources/binary_rules.h"

enum { MOST_PARTS = 16, LONGEST_INSTRUCTION = 16, MOST_TAIL_STEPS = 4 };

/* Linux refuses to step through an instruction with a lock prefix, and takes some with a VEX or EVEX prefix
 * for jumps. An endbr64 is safe, but the push that often follows is emulated, which saves a second trap. */
static bool suits_x86_probe(struct str code)
{
	return !str_find_char(STR("\xc4\xc5\x62\xf0\x26\x2e\x36\x3e\xcc"), code.ptr[0]) &&
	       !str_starts_with(code, STR("\xf3\x0f\x1e\xfa"));
}

static bool changes_register(const struct instruction *instruction, uint8_t number)
{
	for (size_t i = 0; i < instruction->effect_count; i++)
		if (instruction->effects[i].reg == number && instruction->effects[i].kind != EFFECT_STORE)
			return true;
	return instruction->overwritten >> number & 1;
}

uint64_t place_probe(const struct cpu *cpu, struct image *image, uint64_t address)
{
	struct instruction instruction;
	for (uint64_t at = address; at < address + MOST_PROBE_SHIFT; at += instruction.length) {
		struct str code = image_bytes_at(image, at, LONGEST_INSTRUCTION);
		if (!cpu->decode(code, at, &instruction))
			return 0;
		if (cpu->machine != EM_X86_64 || suits_x86_probe(code))
			return at;
		if (instruction.flow > FLOW_PADDING || changes_register(&instruction, cpu->stack_pointer))
			return 0;
	}
	return 0;
}

struct reading {
	const struct cpu *cpu;
	struct binary *binary;
	struct function_code *code;
	range_vec parts;
	struct map starts; /* of instructions */
	u64_vec targets;   /* of the jumps within the parts */
	struct arena rules;
};

static void reading_deinit(struct reading *reading)
{
	vec_deinit(&reading->parts);
	map_deinit(&reading->starts);
	vec_deinit(&reading->targets);
	arena_deinit(&reading->rules);
}

/* Whether the function is known to have something on the stack there, so that a jump is no tail call. */
static bool has_frame(struct reading *reading, uint64_t address)
{
	const struct cpu *cpu = reading->cpu;
	struct rule rule = binary_rule(cpu, reading->binary, address, &reading->rules);
	int32_t at_entry = cpu_has_link_register(cpu) ? 0 : cpu->word_size;
	return rule.kind == RULE_OFFSETS &&
	       (rule.cfa_register != cpu->stack_pointer || rule.cfa_offset != at_entry);
}

static bool is_piece_of_function(struct reading *reading, uint64_t address)
{
	const struct symtab *symtab = binary_code_symbols(reading->binary);
	const struct elf_symbol *piece = symtab_find(symtab, address),
				*own = symtab_find(symtab, reading->parts.data[0].start);
	return piece && own && (strstr(piece->name, ".cold") || strstr(piece->name, ".part.")) &&
	       str_equal(symbol_base_name(str_from(piece->name)), symbol_base_name(str_from(own->name)));
}

static bool add_part(struct reading *reading, uint64_t address)
{
	struct range part = {0};
	if (reading->parts.len == MOST_PARTS ||
	    !binary_function_range(reading->binary, address, &part.start, &part.end))
		return false;
	vec_push(&reading->parts, part);
	return true;
}

static bool follow_jump(struct reading *reading, uint64_t address, const struct instruction *jump)
{
	bool is_direct = jump->via == NO_REGISTER, is_within = false;
	vec_foreach (part, &reading->parts)
		is_within |= is_direct && range_holds(part, jump->target);
	if (!is_within && !has_frame(reading, address) &&
	    !(is_direct && is_piece_of_function(reading, jump->target))) {
		vec_push(&reading->code->exits,
			 (struct function_exit){address, false, jump->flow == FLOW_JUMP,
						is_direct ? jump->target : 0});
		return true;
	}
	if (is_direct)
		vec_push(&reading->targets, jump->target);
	return is_within || !is_direct || add_part(reading, jump->target);
}

static bool read_part(struct reading *reading, struct range part)
{
	struct str bytes = image_bytes_at(binary_image(reading->binary), part.start, part.end - part.start);
	struct instruction instruction;
	for (uint64_t at = part.start; at < part.end; at += instruction.length) {
		if (!reading->cpu->decode(str_skip(bytes, at - part.start), at, &instruction))
			return false;
		*map_slot(&reading->starts, at) = true;
		if (instruction.flow == FLOW_RETURN)
			vec_push(&reading->code->exits,
				 (struct function_exit){.address = at, .is_return = true});
		else if (instruction.flow >= FLOW_BRANCH && instruction.flow <= FLOW_JUMP &&
			 !follow_jump(reading, at, &instruction))
			return false;
	}
	return true;
}

/* Data among the code would be decoded as something, but the jumps would hardly all land on its instructions.
 */
static bool check_jumps(const struct reading *reading, uint64_t start)
{
	struct image *image = binary_image(reading->binary);
	vec_foreach (target, &reading->targets) {
		/* Old x86 code jumps over a lock prefix. */
		bool skips_lock = map_get(&reading->starts, *target - 1) != NO_ID &&
				  str_equal(image_bytes_at(image, *target - 1, 1), STR("\xf0"));
		if (map_get(&reading->starts, *target) == NO_ID && !skips_lock)
			return false;
		reading->code->loops |= *target >= start && *target <= reading->code->entry;
	}
	return true;
}

bool function_code_init(struct function_code *code, const struct cpu *cpu, struct binary *binary,
			uint64_t start)
{
	*code = (struct function_code){.entry = place_probe(cpu, binary_image(binary), start)};
	SCOPED(reading_deinit) struct reading reading = {.cpu = cpu, .binary = binary, .code = code};
	if (!code->entry || !add_part(&reading, start) || code->entry >= reading.parts.data[0].end)
		return false;
	for (size_t i = 0; i < reading.parts.len; i++)
		if (!read_part(&reading, reading.parts.data[i]))
			return false;
	return check_jumps(&reading, start);
}

void function_code_deinit(struct function_code *code)
{
	vec_deinit(&code->exits);
}

/* A direct call, or a jump out of a function. */
struct transfer {
	uint64_t target;
	uint64_t from; /* a call's return address, or the start of the function that jumps */
	bool is_call;
};
typedef VEC(struct transfer) transfer_vec;

/* None, unless all of the function can be decoded. */
static void add_transfers(const struct cpu *cpu, struct image *image, const struct range *function,
			  transfer_vec *transfers)
{
	struct str bytes = image_bytes_at(image, function->start, function->end - function->start);
	size_t before = transfers->len;
	struct instruction instruction;
	for (uint64_t at = function->start; at < function->end; at += instruction.length) {
		if (!cpu->decode(str_skip(bytes, at - function->start), at, &instruction)) {
			transfers->len = before;
			return;
		}
		bool is_call = instruction.flow == FLOW_CALL;
		uint64_t next = at + instruction.length;
		if (instruction.flow < FLOW_BRANCH || instruction.flow > FLOW_CALL ||
		    instruction.via != NO_REGISTER)
			continue;
		if (is_call ? next < function->end : !range_holds(function, instruction.target))
			vec_push(transfers, (struct transfer){instruction.target,
							      is_call ? next : function->start, is_call});
	}
}

void find_return_sites(const struct cpu *cpu, struct binary *binary, const u64_vec *functions, u64_vec *sites)
{
	AUTO_VEC range_vec all = {0};
	frame_table_list(binary_eh_frame(binary), &all);
	const range_vec *named = &binary_code_symbols(binary)->ranges;
	AUTO_VEC transfer_vec transfers = {0};
	const range_vec *code = all.len > named->len / 2 ? &all : named;
	vec_foreach (function, code)
		add_transfers(cpu, binary_image(binary), function, &transfers);
	SCOPED(map_deinit) struct map wanted = {0};
	vec_foreach (function, functions)
		*map_slot(&wanted, *function) = true;
	for (size_t step = 0; step < MOST_TAIL_STEPS; step++)
		vec_foreach (transfer, &transfers)
			if (!transfer->is_call && map_get(&wanted, transfer->target) != NO_ID)
				*map_slot(&wanted, transfer->from) = true;
	vec_foreach (transfer, &transfers)
		if (transfer->is_call && map_get(&wanted, transfer->target) != NO_ID)
			vec_push(sites, transfer->from);
}
