#include "unwind/x86/encoding.h"

#include "base/cursor.h"

#define LONGEST_INSTRUCTION 15

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

/*
 * What follows each opcode.
 *   .  nothing        b  8 bits          w  16 bits          z  16 or 32 bits     v  16, 32 or 64 bits
 *   m  ModRM          B  ModRM and b     Z  ModRM and z      t  ModRM, and an immediate if it is TEST
 *   a  an address     e  w and b         f  a far pointer    -  no such instruction
 */
static const char plain_operands[] = "mmmmbz..mmmmbz.-"	   /* 00 */
				     "mmmmbz..mmmmbz.."	   /* 10 */
				     "mmmmbz-.mmmmbz-."	   /* 20 */
				     "mmmmbz-.mmmmbz-."	   /* 30 */
				     "................"	   /* 40 */
				     "................"	   /* 50 */
				     "..mm----zZbB...."	   /* 60 */
				     "bbbbbbbbbbbbbbbb"	   /* 70 */
				     "BZBBmmmmmmmmmmmm"	   /* 80 */
				     "..........f....."	   /* 90 */
				     "aaaa....bz......"	   /* a0 */
				     "bbbbbbbbvvvvvvvv"	   /* b0 */
				     "BBw.mmBZe.w..b.."	   /* c0 */
				     "mmmmbb-.mmmmmmmm"	   /* d0 */
				     "bbbbbbbbzzfb...."	   /* e0 */
				     "-.--..tt......mm";   /* f0 */
static const char escaped_operands[] = "mmmm-.....-.-m.B"  /* 0f 00 */
				       "mmmmmmmmmmmmmmmm"  /* 0f 10 */
				       "mmmm----mmmmmmmm"  /* 0f 20 */
				       "......-.--------"  /* 0f 30 */
				       "mmmmmmmmmmmmmmmm"  /* 0f 40 */
				       "mmmmmmmmmmmmmmmm"  /* 0f 50 */
				       "mmmmmmmmmmmmmmmm"  /* 0f 60 */
				       "BBBBmmm.mmmmmmmm"  /* 0f 70 */
				       "zzzzzzzzzzzzzzzz"  /* 0f 80 */
				       "mmmmmmmmmmmmmmmm"  /* 0f 90 */
				       "...mBmmm...mBmmm"  /* 0f a0 */
				       "mmmmmmmmmmBmmmmm"  /* 0f b0 */
				       "mmBmBBBm........"  /* 0f c0 */
				       "mmmmmmmmmmmmmmmm"  /* 0f d0 */
				       "mmmmmmmmmmmmmmmm"  /* 0f e0 */
				       "mmmmmmmmmmmmmmmm"; /* 0f f0 */

struct reader {
	struct cursor code;
	struct x86_encoding *out;
	bool is_64, has_short_operands, has_short_addresses, is_relative;
	uint8_t rex;
};

static int64_t read_signed(struct cursor *code, unsigned size)
{
	if (size == 1)
		return (int8_t)cursor_u8(code);
	if (size == 2)
		return (int16_t)cursor_u16(code);
	return size == 4 ? (int32_t)cursor_u32(code) : (int64_t)cursor_u64(code);
}

/* clang-format off */
/* Gives the byte after them. */
static uint8_t read_prefixes(struct reader *reader)
{
	for (;;) {
		uint8_t byte = cursor_u8(&reader->code);
		if (reader->is_64 && byte >> 4 == 4) {
			reader->rex = byte;
			continue;
		}
		switch (byte) {
		case 0x26: case 0x2e: case 0x36: case 0x3e: case 0xf0: break;
		case 0x64: case 0x65: reader->out->is_indexed = true; break;
		case 0x66:            reader->has_short_operands = true; break;
		case 0x67:            reader->has_short_addresses = reader->out->is_indexed = true; break;
		case 0xf2: case 0xf3: reader->out->repeat = byte; break;
		default:              return byte;
		}
		reader->rex = 0;
	}
}
/* clang-format on */

/* These prefixes took the place of older instructions with operands that made no sense. */
static bool is_vex(const struct reader *reader, uint8_t byte)
{
	uint8_t next = reader->code.left ? (uint8_t)*reader->code.at : 0;
	if (byte == 0x8f)
		return next & 0x18;
	return (byte == 0xc4 || byte == 0xc5 || byte == 0x62) && (reader->is_64 || next >= 0xc0);
}

static void read_vex(struct reader *reader, uint8_t prefix)
{
	static const uint8_t repeats[] = {0, 0, 0xf3, 0xf2};
	struct x86_encoding *out = reader->out;
	uint8_t first = cursor_u8(&reader->code), last = first;
	out->is_vex = true;
	out->map = X86_MAP_0F;
	reader->rex = ~first >> 5 & REX_R;
	if (prefix != 0xc5) {
		last = cursor_u8(&reader->code);
		out->map = first & (prefix == 0x62 ? 0x07 : 0x1f);
		reader->rex = (~first >> 5 & (REX_R | REX_X | REX_B)) | (last >> 4 & REX_W);
	}
	cursor_skip(&reader->code, prefix == 0x62);
	reader->rex = reader->is_64 ? reader->rex : 0;
	out->vex_register = ~last >> 3 & (reader->is_64 ? 15 : 7);
	out->repeat = repeats[last & 3];
	out->opcode = cursor_u8(&reader->code);
}

static void read_opcode(struct reader *reader)
{
	struct x86_encoding *out = reader->out;
	out->opcode = read_prefixes(reader);
	if (is_vex(reader, out->opcode)) {
		read_vex(reader, out->opcode);
	} else if (out->opcode == 0x0f) {
		out->map = X86_MAP_0F;
		out->opcode = cursor_u8(&reader->code);
		if (out->opcode == 0x38 || out->opcode == 0x3a) {
			out->map = out->opcode == 0x38 ? X86_MAP_0F38 : X86_MAP_0F3A;
			out->opcode = cursor_u8(&reader->code);
		}
	}
	out->has_rex = reader->rex;
	out->operand_size = reader->rex & REX_W ? 8 : reader->has_short_operands ? 2 : 4;
	out->opcode_register = (out->opcode & 7) | (reader->rex & REX_B) << 3;
}

/* clang-format off */
static char operands_of(const struct x86_encoding *encoding)
{
	enum { XOP_WITH_BYTE = 8, XOP = 9, XOP_WITH_WORD = 10 };
	switch (encoding->map) {
	case X86_MAP_PLAIN: return (char)(encoding->is_vex ? '-' : plain_operands[encoding->opcode]);
	case X86_MAP_0F:    return escaped_operands[encoding->opcode];
	case X86_MAP_0F38: case X86_MAP_HALF_FLOAT: case X86_MAP_HALF_FLOAT + 1: case XOP: return 'm';
	case X86_MAP_0F3A: case XOP_WITH_BYTE: return 'B';
	case XOP_WITH_WORD: return 'Z';
	default:            return '-';
	}
}
/* clang-format on */

static void read_modrm(struct reader *reader)
{
	struct x86_encoding *out = reader->out;
	uint8_t modrm = cursor_u8(&reader->code), mode = modrm >> 6, base = modrm & 7;
	out->reg = (modrm >> 3 & 7) | (reader->rex & REX_R) << 1;
	out->rm = base | (reader->rex & REX_B) << 3;
	out->is_memory = mode != 3;
	if (!out->is_memory)
		return;
	if (reader->has_short_addresses && !reader->is_64) {
		cursor_skip(&reader->code, !mode && base == 6 ? 2 : mode);
		return;
	}
	reader->is_relative = reader->is_64 && !mode && base == X86_BP;
	if (base == X86_SP) {
		uint8_t sib = cursor_u8(&reader->code);
		out->is_indexed |= (sib >> 3 & 7) != X86_SP || reader->rex & REX_X;
		base = sib & 7;
	}
	bool has_base = mode || base != X86_BP;
	out->base = has_base ? base | (reader->rex & REX_B) << 3 : NO_REGISTER;
	if (mode || !has_base)
		out->displacement = read_signed(&reader->code, mode == 1 ? 1 : 4);
}

/* clang-format off */
static unsigned immediate_size(const struct reader *reader, char operands)
{
	const struct x86_encoding *encoding = reader->out;
	unsigned z = encoding->operand_size == 2 ? 2 : 4;
	switch (operands) {
	case 'b': case 'B': return 1;
	case 'w': case 'e': return 2;
	case 'z': case 'Z': case 'f': return z;
	case 'v': return encoding->operand_size;
	case 'a': return (reader->is_64 ? 8 : 4) >> reader->has_short_addresses;
	case 't': return encoding->reg & 6 ? 0 : encoding->opcode & 1 ? z : 1;
	default:  return 0;
	}
}
/* clang-format on */

static bool is_only_for_32_bits(const struct x86_encoding *encoding)
{
	static const char opcodes[] =
		"\x06\x07\x0e\x16\x17\x1e\x1f\x27\x2f\x37\x3f\x60\x61\x82\x9a\xce\xd4\xd5\xea";
	return encoding->map == X86_MAP_PLAIN && memchr(opcodes, encoding->opcode, sizeof opcodes - 1);
}

bool x86_split(struct str code, uint64_t address, bool is_64, struct x86_encoding *encoding)
{
	*encoding = (struct x86_encoding){.base = NO_REGISTER};
	struct reader reader = {cursor_over("code", str_head(code, LONGEST_INSTRUCTION), 0), encoding,
				.is_64 = is_64};
	read_opcode(&reader);
	char operands = operands_of(encoding);
	if (operands == 'm' || operands == 'B' || operands == 'Z' || operands == 't')
		read_modrm(&reader);
	unsigned size = immediate_size(&reader, operands);
	encoding->immediate = size ? read_signed(&reader.code, size) : 0;
	cursor_skip(&reader.code, operands == 'e' ? 1 : operands == 'f' ? 2 : 0);
	encoding->length = (uint8_t)reader.code.offset;
	if (reader.is_relative)
		encoding->displacement =
			(int64_t)(address + encoding->length + (uint64_t)encoding->displacement);
	return operands != '-' && !(is_64 && is_only_for_32_bits(encoding)) && !reader.code.failed;
}
