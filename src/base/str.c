#include "base/str.h"

struct str str_split(struct str *rest, char separator)
{
	const char *at = str_find_char(*rest, separator);
	struct str head = at ? str_between(rest->ptr, at) : *rest;
	*rest = str_skip(*rest, head.len + 1);
	return head;
}

struct str str_next_word(struct str *rest)
{
	while (rest->len && char_is_blank(rest->ptr[0]))
		*rest = str_skip(*rest, 1);
	size_t len = 0;
	while (len < rest->len && !char_is_blank(rest->ptr[len]))
		len++;
	struct str word = str_head(*rest, len);
	*rest = str_skip(*rest, len);
	return word;
}

struct str str_basename(struct str path)
{
	const char *slash = str_find_last_char(path, '/');
	return slash ? str_between(slash + 1, str_end(path)) : path;
}

struct str path_folder(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? str_between(path, slash + (slash == path)) : STR(".");
}

static bool push_digit(uint64_t *value, char digit)
{
	return char_is_digit(digit) && !__builtin_mul_overflow(*value, 10, value) &&
	       !__builtin_add_overflow(*value, digit - '0', value);
}

bool str_to_u64(struct str s, uint64_t *value)
{
	uint64_t result = 0;
	for (size_t i = 0; i < s.len; i++)
		if (!push_digit(&result, s.ptr[i]))
			return false;
	*value = result;
	return s.len > 0;
}

static bool apply_sign(uint64_t magnitude, bool negative, int64_t *value)
{
	return !__builtin_mul_overflow(magnitude, negative ? -1 : 1, value);
}

static bool strip_sign(struct str *s)
{
	return !str_strip_prefix(s, STR("+")) && str_strip_prefix(s, STR("-"));
}

bool str_to_i64(struct str s, int64_t *value)
{
	bool negative = strip_sign(&s);
	uint64_t magnitude;
	return str_to_u64(s, &magnitude) && apply_sign(magnitude, negative, value);
}

bool str_to_hex(struct str s, uint64_t *value)
{
	/* A table, because no CPU predicts whether the next one is a digit or a letter. */
	/* clang-format off */
	static const uint8_t value_plus_one[256] = {['0'] = 1,  2,  3,  4,  5,  6,  7, 8, 9, 10,
						    ['A'] = 11, 12, 13, 14, 15, 16,
						    ['a'] = 11, 12, 13, 14, 15, 16};
	/* clang-format on */
	str_strip_prefix(&s, STR("0x"));
	uint64_t result = 0;
	for (size_t i = 0; i < s.len; i++) {
		unsigned digit = value_plus_one[(unsigned char)s.ptr[i]];
		if (!digit || result >> 60)
			return false;
		result = result << 4 | (digit - 1);
	}
	*value = result;
	return s.len > 0;
}

/* Removes a final "e-3" and gives its value. */
static bool strip_exponent(struct str *s, int64_t *exponent)
{
	enum { LARGEST_EXPONENT = 400 };
	*exponent = 0;
	for (size_t i = 0; i < s->len; i++) {
		if ((s->ptr[i] | 0x20) != 'e')
			continue;
		bool valid = str_to_i64(str_skip(*s, i + 1), exponent);
		s->len = i;
		return valid && *exponent >= -LARGEST_EXPONENT && *exponent <= LARGEST_EXPONENT;
	}
	return true;
}

/* The common case, of a whole number without a sign. */
static bool digits_to_fixed(struct str s, unsigned decimals, int64_t *value)
{
	uint64_t magnitude;
	if (!str_to_u64(s, &magnitude))
		return false;
	for (unsigned i = 0; i < decimals; i++)
		if (!push_digit(&magnitude, '0'))
			return false;
	return apply_sign(magnitude, false, value);
}

bool str_to_fixed(struct str s, unsigned decimals, int64_t *value)
{
	if (digits_to_fixed(s, decimals, value))
		return true;
	bool negative = strip_sign(&s);
	int64_t exponent;
	if (!strip_exponent(&s, &exponent))
		return false;
	struct str whole = str_split(&s, '.');
	int64_t digits = (int64_t)(whole.len + s.len), kept = (int64_t)whole.len + decimals + exponent;
	uint64_t magnitude = 0;
	bool round_up = false;
	for (int64_t i = 0; i < digits || i < kept; i++) {
		char digit = '0';
		if (i < digits)
			digit = *(i < (int64_t)whole.len ? &whole.ptr[i] : &s.ptr[(size_t)i - whole.len]);
		if (i < kept ? !push_digit(&magnitude, digit) : !char_is_digit(digit))
			return false;
		round_up |= i == kept && digit >= '5';
	}
	return digits > 0 && !__builtin_add_overflow(magnitude, (unsigned)round_up, &magnitude) &&
	       apply_sign(magnitude, negative, value);
}
