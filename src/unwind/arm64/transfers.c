#include "unwind/arm64/transfers.h"

#include "unwind/arm64/fields.h"

#define WORD_SCALE 3

enum indexing { AT_OFFSET, PRE_INDEX, POST_INDEX };

/* One or two registers, to or from memory at a constant offset from a register. */
struct transfer {
	enum indexing indexing;
	int64_t offset;
	bool is_load, is_vector;
	unsigned scale; /* each register moves 2^scale bytes */
	unsigned count;
	uint8_t registers[2];
};

static void move_register(const struct transfer *transfer, unsigned index, uint8_t base, int64_t offset,
			  struct instruction *out)
{
	uint8_t reg = transfer->is_vector ? NO_REGISTER : unless_zero(transfer->registers[index]);
	bool is_whole = transfer->scale == WORD_SCALE;
	offset += index << transfer->scale;
	if (!transfer->is_load)
		instruction_add(out, EFFECT_STORE, is_whole ? reg : NO_REGISTER, base, offset);
	else if (is_whole && reg != NO_REGISTER)
		instruction_add(out, EFFECT_LOAD, reg, base, offset);
	else
		overwrite(out, reg);
}

static void add_transfer(uint32_t word, const struct transfer *transfer, struct instruction *out)
{
	uint8_t base = field_rn(word);
	if (transfer->indexing == PRE_INDEX)
		instruction_add(out, EFFECT_COPY, base, base, transfer->offset);
	/* Effects follow one another, so a register that is also the base is loaded last. */
	bool backwards = transfer->registers[0] == base;
	for (unsigned i = 0; i < transfer->count; i++)
		move_register(transfer, backwards ? transfer->count - 1 - i : i, base,
			      transfer->indexing == AT_OFFSET ? transfer->offset : 0, out);
	if (transfer->indexing == POST_INDEX)
		instruction_add(out, EFFECT_COPY, base, base, transfer->offset);
}

static enum indexing indexing_of(uint32_t mode)
{
	return mode == 1 ? POST_INDEX : mode == 3 ? PRE_INDEX : AT_OFFSET;
}

static void decode_pair(uint32_t word, struct instruction *out)
{
	struct transfer transfer = {.indexing = indexing_of(bits(word, 24, 23)),
				    .is_load = bit(word, 22),
				    .is_vector = bit(word, 26),
				    .count = 2,
				    .registers = {field_rd(word), (uint8_t)bits(word, 14, 10)}};
	transfer.scale = 2 + (transfer.is_vector ? bits(word, 31, 30) : bit(word, 31));
	transfer.offset = signed_bits(word, 21, 15) * (1 << transfer.scale);
	add_transfer(word, &transfer, out);
}

static void decode_single(uint32_t word, struct instruction *out)
{
	struct transfer transfer = {.is_vector = bit(word, 26),
				    .scale = bits(word, 31, 30),
				    .count = 1,
				    .registers = {field_rd(word)}};
	transfer.is_load = bit(word, 22) || (bit(word, 23) && !transfer.is_vector);
	bool is_prefetch = !transfer.is_vector && transfer.scale == WORD_SCALE && bits(word, 23, 22) == 2;
	if (transfer.is_vector && bit(word, 23))
		transfer.scale = 4;

	if (!bit(word, 24) && bit(word, 21)) { /* an index register, an atomic operation, a signed pointer */
		bool is_indexed = bits(word, 11, 10) == 2;
		if (!transfer.is_vector && (!is_indexed || (transfer.is_load && !is_prefetch)))
			overwrite(out, unless_zero(field_rd(word)));
		if (bits(word, 11, 10) == 3)
			overwrite(out, field_rn(word));
	} else if (!is_prefetch) {
		transfer.indexing = bit(word, 24) ? AT_OFFSET : indexing_of(bits(word, 11, 10));
		transfer.offset =
			bit(word, 24) ? bits(word, 21, 10) << transfer.scale : signed_bits(word, 20, 12);
		add_transfer(word, &transfer, out);
	}
}

/* Hand-written code saves its vector registers so: st1 {v8.8b-v11.8b}, [sp], #32. */
static void decode_structures(uint32_t word, struct instruction *out)
{
	static const uint8_t registers[16] = {[0] = 4, [2] = 4, [4] = 3, [6] = 3, [7] = 1, [8] = 2, [10] = 2};
	uint8_t base = field_rn(word);
	if (!bit(word, 23))
		return;
	if (field_rm(word) != SP_OR_ZERO)
		instruction_add_pair(out, EFFECT_ADD, base, base, field_rm(word));
	else if (bit(word, 24))
		overwrite(out, base);
	else
		instruction_add(out, EFFECT_COPY, base, base,
				registers[bits(word, 15, 12)] << (3 + bit(word, 30)));
}

/* A status or an old value goes to Rs, and in a compare-and-swap of a pair also to the next register. */
static void decode_exclusive(uint32_t word, struct instruction *out)
{
	bool is_pair = bit(word, 21) && !bit(word, 23);
	overwrite(out, unless_zero(field_rm(word)));
	if (is_pair && !bit(word, 31))
		overwrite(out, unless_zero(field_rm(word) | 1));
	if (bit(word, 22)) {
		overwrite(out, unless_zero(field_rd(word)));
		overwrite(out, unless_zero((uint8_t)bits(word, 14, 10)));
	}
}

/* Loads of literals, and what came with later versions: memory tags, memcpy and memset, weaker orderings. */
static void decode_other(uint32_t word, struct instruction *out)
{
	enum { TAG_GRANULE = 16 };
	bool is_literal = !bit(word, 24);
	if (!is_literal && bit(word, 21) && bit(word, 10)) {
		instruction_add(out, EFFECT_COPY, field_rn(word), field_rn(word),
				signed_bits(word, 20, 12) * TAG_GRANULE);
	} else if (!is_literal && bit(word, 10)) {
		overwrite(out, unless_zero(field_rd(word)));
		overwrite(out, unless_zero(field_rn(word)));
		overwrite(out, unless_zero(field_rm(word)));
	} else if (!bit(word, 26)) {
		overwrite(out, unless_zero(field_rd(word)));
	}
}

void arm64_decode_transfer(uint32_t word, struct instruction *out)
{
	switch (bits(word, 29, 28)) {
	case 0:
		(bit(word, 26) ? decode_structures : decode_exclusive)(word, out);
		break;
	case 1:
		decode_other(word, out);
		break;
	case 2:
		decode_pair(word, out);
		break;
	default:
		decode_single(word, out);
	}
}
