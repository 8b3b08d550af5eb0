/* A borrowed run of bytes, text or binary, with no terminator. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct str {
	const char *ptr;
	size_t len;
};

#define STR(literal) ((struct str){"" literal, sizeof(literal) - 1})
/* printf("%.*s", STR_ARG(s)) */
#define STR_ARG(s) (int)(s).len, (s).ptr

/* NULL gives the empty string. */
static inline struct str str_from(const char *text)
{
	return text ? (struct str){text, strlen(text)} : STR("");
}

static inline struct str str_between(const char *begin, const char *end)
{
	return (struct str){begin, (size_t)(end - begin)};
}

static inline const char *str_end(struct str s)
{
	return s.ptr + s.len;
}

static inline bool str_equal(struct str a, struct str b)
{
	return a.len == b.len && (!a.len || memcmp(a.ptr, b.ptr, a.len) == 0);
}

/* Byte order, as strcmp() gives it. */
static inline int str_compare(struct str a, struct str b)
{
	int order = a.len && b.len ? memcmp(a.ptr, b.ptr, a.len < b.len ? a.len : b.len) : 0;
	return order ? order : (a.len > b.len) - (a.len < b.len);
}

/* The first `count` bytes, or all there are. */
static inline struct str str_head(struct str s, size_t count)
{
	return (struct str){s.ptr, count < s.len ? count : s.len};
}

/* All but the first `count` bytes. */
static inline struct str str_skip(struct str s, size_t count)
{
	count = count < s.len ? count : s.len;
	return count ? (struct str){s.ptr + count, s.len - count} : s;
}

static inline bool str_starts_with(struct str s, struct str prefix)
{
	return str_equal(str_head(s, prefix.len), prefix);
}

static inline bool str_ends_with(struct str s, struct str suffix)
{
	return s.len >= suffix.len && str_equal(str_skip(s, s.len - suffix.len), suffix);
}

/* These two remove the affix if it is there, and say whether it was. */
static inline bool str_strip_prefix(struct str *s, struct str prefix)
{
	bool found = str_starts_with(*s, prefix);
	if (found)
		*s = str_skip(*s, prefix.len);
	return found;
}

static inline bool str_strip_suffix(struct str *s, struct str suffix)
{
	bool found = str_ends_with(*s, suffix);
	if (found)
		s->len -= suffix.len;
	return found;
}

static inline const char *str_find(struct str s, struct str needle)
{
	return s.len ? memmem(s.ptr, s.len, needle.ptr, needle.len) : NULL;
}

static inline const char *str_find_char(struct str s, char c)
{
	return s.len ? memchr(s.ptr, c, s.len) : NULL;
}

static inline const char *str_find_last_char(struct str s, char c)
{
	return s.len ? memrchr(s.ptr, c, s.len) : NULL;
}

static inline bool char_is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static inline bool char_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline struct str str_trim(struct str s)
{
	while (s.len && char_is_blank(s.ptr[0]))
		s = str_skip(s, 1);
	while (s.len && char_is_blank(s.ptr[s.len - 1]))
		s.len--;
	return s;
}

/* Gives the text before the first `separator` (all of it if there is none) and removes both from `rest`. */
struct str str_split(struct str *rest, char separator);
/* Removes and gives the next run of non-blanks; empty at the end. */
struct str str_next_word(struct str *rest);
struct str str_basename(struct str path);
/* "." if the path names no folder. */
struct str path_folder(const char *path);

/* Each succeeds only if all of `s` is a number that fits. Hexadecimal may start with 0x. */
bool str_to_u64(struct str s, uint64_t *value);
bool str_to_i64(struct str s, int64_t *value);
bool str_to_hex(struct str s, uint64_t *value);
/* A signed decimal such as "-1.25" or "3e-4", times 10^decimals, rounded to nearest. */
bool str_to_fixed(struct str s, unsigned decimals, int64_t *value);
