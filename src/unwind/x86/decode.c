#include "unwind/x86/decode.h"

#include "unwind/x86/encoding.h"

/* The eight operations that share the opcodes below 0x40, and those from 0x80 to 0x83. */
enum { ALU_ADD = 0, ALU_SUBTRACT = 5, ALU_COMPARE = 7 };
/* The program counter, as one more register. */
enum { X86_IP = 16 };

/*
 * Which general registers each opcode overwrites.
 *   .  none       R  ModRM's register    M  its other operand    X  both    O  the register in the opcode
 *   a  ax         d  dx                  D  ax and dx            c  cx      s  those of string operations
 *   C  M and ax   *  ax, bx, cx and dx   ?  it depends           r, m, x and o are R, M, X and O on bytes
 */
static const char plain_results[] = "mMrRaa..mMrRaa.."	  /* 00 */
				    "mMrRaa..mMrRaa.."	  /* 10 */
				    "mMrRaa.amMrRaa.a"	  /* 20 */
				    "mMrRaa.a.......a"	  /* 30 */
				    "OOOOOOOOOOOOOOOO"	  /* 40 */
				    "................"	  /* 50 */
				    "...R.....R.Rssss"	  /* 60 */
				    "................"	  /* 70 */
				    "????..xXmMrRMR.."	  /* 80 */
				    "????????ad.....a"	  /* 90 */
				    "aa..ssss..ssssss"	  /* a0 */
				    "ooooooooOOOOOOOO"	  /* b0 */
				    "mM..RRmM.....a.."	  /* c0 */
				    "mMmMaa.a.......?"	  /* d0 */
				    "ccc.aa......aa.."	  /* e0 */
				    "......??......mM";	  /* f0 */
static const char escaped_results[] = "M?RR.?.........."  /* 0f 00 */
				      "................"  /* 0f 10 */
				      "MM..........??.."  /* 0f 20 */
				      ".DDDa..........."  /* 0f 30 */
				      "RRRRRRRRRRRRRRRR"  /* 0f 40 */
				      "R..............."  /* 0f 50 */
				      "................"  /* 0f 60 */
				      "........??....?."  /* 0f 70 */
				      "................"  /* 0f 80 */
				      "mmmmmmmmmmmmmmmm"  /* 0f 90 */
				      "..*.MM.....MMM?R"  /* 0f a0 */
				      "CCRMRRRRR.?MRRRR"  /* 0f b0 */
				      "xX...R.?OOOOOOOO"  /* 0f c0 */
				      ".......R........"  /* 0f d0 */
				      "................"  /* 0f e0 */
				      "................"; /* 0f f0 */

struct decoding {
	struct x86_encoding in;
	struct instruction *out;
	const uint8_t *dwarf_numbers;
	uint8_t word;
	uint64_t next; /* the address of the next instruction */
};

static uint8_t dwarf(const struct decoding *x86, uint8_t reg)
{
	return reg == NO_REGISTER ? NO_REGISTER : x86->dwarf_numbers[reg];
}

static void effect(struct decoding *x86, enum effect_kind kind, uint8_t reg, uint8_t base, int64_t offset)
{
	instruction_add(x86->out, kind, dwarf(x86, reg), dwarf(x86, base), offset);
}

static void overwrite(struct decoding *x86, uint8_t reg)
{
	uint8_t number = dwarf(x86, reg);
	if (number != NO_REGISTER)
		x86->out->overwritten |= UINT64_C(1) << number;
}

/* Without a REX prefix, the bytes numbered 4 to 7 are ah, ch, dh and bh. */
static void overwrite_part(struct decoding *x86, uint8_t reg, bool is_byte)
{
	overwrite(x86, is_byte && !x86->in.has_rex ? reg & 3 : reg);
}

/* ModRM's other operand gets the register `from`, or something else if that is NO_REGISTER. */
static void write_operand(struct decoding *x86, uint8_t from, bool is_byte)
{
	const struct x86_encoding *in = &x86->in;
	if (in->is_memory && !in->is_indexed && !in->is_vex)
		effect(x86, EFFECT_STORE, from, in->base, in->displacement);
	else if (!in->is_memory && from != NO_REGISTER)
		effect(x86, EFFECT_COPY, in->rm, from, 0);
	else if (!in->is_memory)
		overwrite_part(x86, in->rm, is_byte);
}

static void read_operand(struct decoding *x86, uint8_t to)
{
	const struct x86_encoding *in = &x86->in;
	if (!in->is_memory)
		effect(x86, EFFECT_COPY, to, in->rm, 0);
	else if (!in->is_indexed)
		effect(x86, EFFECT_LOAD, to, in->base, in->displacement);
	else
		overwrite(x86, to);
}

/* clang-format off */
static int plain_result(const struct x86_encoding *in)
{
	uint8_t operation = in->reg & 7;
	char operand = in->opcode & 1 ? 'M' : 'm';
	switch (in->opcode) {
	case 0x80 ... 0x83:   return operation == ALU_COMPARE ? '.' : operand;
	case 0x90 ... 0x97:   return 'A';
	case 0xdf:            return !in->is_memory && operation == 4 ? 'a' : '.'; /* fnstsw */
	case 0xf6: case 0xf7: return operation < 2 ? '.' : operation < 4 ? operand : 'D';
	default:              return plain_results[in->opcode];
	}
}

static int escaped_result(const struct x86_encoding *in)
{
	switch (in->opcode) {
	case 0x01:            return '+';
	case 0x05:            return 'S';
	case 0x2c: case 0x2d: return in->repeat ? 'R' : '.'; /* from floating point */
	case 0x78: case 0x79: return in->repeat && in->is_vex ? 'R' : '.';
	case 0x40 ... 0x4f:   return in->is_vex ? '.' : 'R'; /* with VEX, these work on mask registers */
	case 0x90 ... 0x9f:   return !in->is_vex ? 'm' : in->opcode == 0x93 ? 'R' : '.';
	case 0x7e:            return in->repeat == 0xf3 ? '.' : 'M';
	case 0xae:            return in->repeat == 0xf3 ? 'M' : '.';
	case 0xba:            return (in->reg & 7) == 4 ? '.' : 'M';
	case 0xc7:            return in->is_memory ? 'D' : 'M';
	default:              return escaped_results[in->opcode];
	}
}

static int result_of(const struct x86_encoding *in)
{
	switch (in->map << 8 | in->opcode) {
	case 0x000 ... 0x0ff: return plain_result(in);
	case 0x100 ... 0x1ff: return escaped_result(in);
	case 0x2f1:           return in->repeat ? 'R' : 'M'; /* crc32, movbe */
	case 0x2f3:           return 'V';                    /* blsr and the like */
	case 0x2f6:           return in->is_vex ? 'W' : 'R'; /* mulx, adcx */
	case 0x2f0: case 0x2f2: case 0x2f5: case 0x2f7: case 0x3f0: return 'R';
	case 0x314 ... 0x317: return 'M';                    /* pextrb and the like */
	case 0x361: case 0x363: return 'c';                  /* pcmpestri, pcmpistri */
	case 0x52c: case 0x52d: case 0x578: case 0x579: case 0x57e: return escaped_result(in);
	default:              return '.';
	}
}

static void overwrite_results(struct decoding *x86)
{
	const struct x86_encoding *in = &x86->in;
	int result = result_of(in);
	bool is_byte = result >= 'a';
	unsigned fixed = 0;
	switch (result) {
	case 'r': case 'R': overwrite_part(x86, in->reg, is_byte); break;
	case 'x': case 'X': overwrite_part(x86, in->reg, is_byte); /* fall through */
	case 'm': case 'M': write_operand(x86, NO_REGISTER, is_byte); break;
	case 'o': case 'O': overwrite_part(x86, in->opcode_register, is_byte); break;
	case 'W': overwrite(x86, in->reg); /* fall through */
	case 'V': overwrite(x86, in->vex_register); break;
	case 'A': fixed = 1 << X86_AX | 1 << in->opcode_register; break;
	case 'C': write_operand(x86, NO_REGISTER, !(in->opcode & 1)); /* fall through */
	case 'a': fixed = 1 << X86_AX; break;
	case 'c': fixed = 1 << X86_CX; break;
	case 'd': fixed = 1 << X86_DX; break;
	case 'D': fixed = 1 << X86_AX | 1 << X86_DX; break;
	case '+': fixed = 1 << X86_AX | 1 << X86_CX | 1 << X86_DX; break;
	case '*': fixed = 1 << X86_AX | 1 << X86_BX | 1 << X86_CX | 1 << X86_DX; break;
	case 's': fixed = 1 << X86_AX | 1 << X86_CX | 1 << X86_SI | 1 << X86_DI; break;
	case 'S': fixed = 1 << X86_AX | 1 << X86_CX | (x86->word == 8) << X86_R11; break;
	default:  break;
	}
	for (; fixed; fixed &= fixed - 1)
		overwrite(x86, (uint8_t)__builtin_ctz(fixed));
}
/* clang-format on */

static int stack_step(const struct decoding *x86)
{
	return x86->in.operand_size == 2 ? 2 : x86->word;
}

static void push(struct decoding *x86, uint8_t reg)
{
	effect(x86, EFFECT_STORE, stack_step(x86) == x86->word ? reg : NO_REGISTER, X86_SP, -stack_step(x86));
	effect(x86, EFFECT_COPY, X86_SP, X86_SP, -stack_step(x86));
}

static void pop(struct decoding *x86, uint8_t reg)
{
	effect(x86, EFFECT_LOAD, reg, X86_SP, 0);
	if (reg != X86_SP)
		effect(x86, EFFECT_COPY, X86_SP, X86_SP, stack_step(x86));
	if (stack_step(x86) != x86->word)
		overwrite(x86, reg);
}

static void go(struct decoding *x86, enum flow flow)
{
	x86->out->flow = flow;
	x86->out->target =
		(x86->next + (uint64_t)x86->in.immediate) & (x86->word == 8 ? UINT64_MAX : UINT32_MAX);
}

static void go_by_ip(struct decoding *x86, enum flow flow)
{
	x86->out->flow = flow;
	x86->out->via = dwarf(x86, X86_IP);
}

static void branch(struct decoding *x86)
{
	uint8_t condition = x86->in.opcode & 15;
	go(x86, condition == 4	 ? FLOW_BRANCH_IF_EQUAL
		: condition == 5 ? FLOW_BRANCH_IF_UNEQUAL
				 : FLOW_BRANCH);
}

/* clang-format off */
static bool decode_group_ff(struct decoding *x86)
{
	switch (x86->in.reg & 7) {
	case 2:         read_operand(x86, X86_IP); go_by_ip(x86, FLOW_CALL); return true;
	case 4:         read_operand(x86, X86_IP); go_by_ip(x86, FLOW_JUMP); return true;
	case 6:         read_operand(x86, X86_IP); push(x86, x86->in.is_indexed ? NO_REGISTER : X86_IP); return true;
	case 0: case 1: return false;
	default:        x86->out->flow = FLOW_TRAP; return true;
	}
}

/* The instructions that move the stack pointer or the program counter by themselves. */
static bool decode_control(struct decoding *x86)
{
	const struct x86_encoding *in = &x86->in;
	switch (in->map << 8 | in->opcode) {
	case 0x50 ... 0x57: push(x86, in->opcode_register); break;
	case 0x58 ... 0x5f: pop(x86, in->opcode_register); break;
	case 0x06: case 0x0e: case 0x16: case 0x1e: case 0x68: case 0x6a: case 0x9c: case 0x1a0: case 0x1a8:
		push(x86, NO_REGISTER); break;
	case 0x07: case 0x17: case 0x1f: case 0x9d: case 0x1a1: case 0x1a9:
		pop(x86, X86_IP); break;
	case 0x8f: pop(x86, X86_IP); write_operand(x86, X86_IP, false); break;
	case 0x60: effect(x86, EFFECT_COPY, X86_SP, X86_SP, -32); break; /* pusha */
	case 0x61: effect(x86, EFFECT_COPY, X86_SP, X86_SP, 32); x86->out->overwritten = 0xff & ~(1 << X86_SP); break;
	case 0xc8: /* enter */
		push(x86, X86_BP);
		effect(x86, EFFECT_COPY, X86_BP, X86_SP, 0);
		effect(x86, EFFECT_COPY, X86_SP, X86_SP, -(in->immediate & 0xffff));
		break;
	case 0xc9: effect(x86, EFFECT_COPY, X86_SP, X86_BP, 0); pop(x86, X86_BP); break;
	case 0xc2: case 0xc3:
		effect(x86, EFFECT_LOAD, X86_IP, X86_SP, 0);
		effect(x86, EFFECT_COPY, X86_SP, X86_SP, x86->word + (in->immediate & 0xffff));
		go_by_ip(x86, FLOW_RETURN);
		break;
	case 0x70 ... 0x7f: case 0x180 ... 0x18f: branch(x86); break;
	case 0xe0 ... 0xe3: go(x86, FLOW_BRANCH); return false;
	case 0xe9: case 0xeb: go(x86, FLOW_JUMP); break;
	case 0xe8: /* 32-bit code calls the next instruction to learn its address */
		if (in->immediate || x86->word == 8)
			go(x86, FLOW_CALL);
		else
			push(x86, NO_REGISTER);
		break;
	case 0xff: return decode_group_ff(x86);
	case 0x90: x86->out->flow = in->opcode_register || in->repeat ? FLOW_NEXT : FLOW_PADDING; return !in->opcode_register;
	case 0x11f: x86->out->flow = FLOW_PADDING; break;
	case 0x9a: case 0xca ... 0xcc: case 0xcf: case 0xea: case 0xf4: case 0x10b: case 0x1b9: case 0x1ff:
		x86->out->flow = FLOW_TRAP; break;
	default: return false;
	}
	return true;
}
/* clang-format on */

static bool add_constant(struct decoding *x86, uint8_t operation, uint8_t reg)
{
	if (operation != ALU_ADD && operation != ALU_SUBTRACT)
		return false;
	effect(x86, EFFECT_COPY, reg, reg, operation == ALU_ADD ? x86->in.immediate : -x86->in.immediate);
	return true;
}

static bool combine_registers(struct decoding *x86)
{
	const struct x86_encoding *in = &x86->in;
	uint8_t operation = in->opcode >> 3, to = dwarf(x86, in->opcode & 2 ? in->reg : in->rm);
	uint8_t from = dwarf(x86, in->opcode & 2 ? in->rm : in->reg);
	if (in->is_memory && in->opcode != 0x03)
		return false;
	enum effect_kind kind = operation == ALU_ADD	    ? EFFECT_ADD
				: operation == ALU_SUBTRACT ? EFFECT_SUBTRACT
							    : EFFECT_COMPARE;
	instruction_add_pair(x86->out, kind, to, to, in->is_memory ? NO_REGISTER : from);
	return true;
}

static void load_address(struct decoding *x86)
{
	const struct x86_encoding *in = &x86->in;
	if (in->is_indexed)
		effect(x86, EFFECT_ADD, in->reg, in->base, 0);
	else if (in->reg == in->base && !in->displacement)
		x86->out->flow = FLOW_PADDING;
	else
		effect(x86, EFFECT_COPY, in->reg, in->base, in->displacement);
}

static void exchange(struct decoding *x86, uint8_t reg)
{
	read_operand(x86, X86_IP);
	write_operand(x86, reg, false);
	effect(x86, EFFECT_COPY, reg, X86_IP, 0);
}

/* clang-format off */
/* The instructions that copy or add whole words. */
static bool decode_move(struct decoding *x86)
{
	const struct x86_encoding *in = &x86->in;
	if (in->opcode >> 3 == 0xb8 >> 3 && in->operand_size > 2) {
		effect(x86, EFFECT_COPY, in->opcode_register, NO_REGISTER,
		       in->operand_size == 4 ? in->immediate & UINT32_MAX : in->immediate);
		return true;
	}
	if (in->operand_size != x86->word)
		return false;
	switch (in->opcode) {
	case 0x01: case 0x03: case 0x29: case 0x2b: case 0x39: case 0x3b: return combine_registers(x86);
	case 0x05: case 0x2d: return add_constant(x86, in->opcode >> 3, X86_AX);
	case 0x81: case 0x83: return !in->is_memory && add_constant(x86, in->reg & 7, in->rm);
	case 0x87: if (in->is_indexed) return false; exchange(x86, in->reg); return true;
	case 0x91 ... 0x97: exchange(x86, in->opcode_register); return true;
	case 0x89: write_operand(x86, in->reg, false); return true;
	case 0x8b: read_operand(x86, in->reg); return true;
	case 0x8d: load_address(x86); return true;
	default:   return false;
	}
}
/* clang-format on */

static bool decode(struct decoding *x86, struct str code, uint64_t address)
{
	const struct x86_encoding *in = &x86->in;
	if (!x86_split(code, address, x86->word == 8, &x86->in))
		return false;
	*x86->out = (struct instruction){.length = in->length, .via = NO_REGISTER};
	x86->next = address + in->length;
	if (in->is_vex || !(decode_control(x86) || (in->map == X86_MAP_PLAIN && decode_move(x86))))
		overwrite_results(x86);
	return true;
}

bool x86_64_decode(struct str code, uint64_t address, struct instruction *instruction)
{
	static const uint8_t numbers[] = {
		0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15, [X86_IP] = 16};
	return decode(&(struct decoding){.out = instruction, numbers, .word = 8}, code, address);
}

bool i386_decode(struct str code, uint64_t address, struct instruction *instruction)
{
	static const uint8_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, [X86_IP] = 8};
	return decode(&(struct decoding){.out = instruction, numbers, .word = 4}, code, address);
}
