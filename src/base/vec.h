/*
 * A typed growable array. Zero-initialized is empty. Growing moves the elements, so hold indices.
 *
 *	AUTO_VEC VEC(struct row) rows = {0};
 *	vec_push(&rows, (struct row){...});
 *	vec_foreach (row, &rows) ...
 */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/alloc.h"

#define VEC(type)                       \
	struct {                        \
		__typeof__(type) *data; \
		size_t len, cap;        \
	}
#define AUTO_VEC AUTO(free)

/* Ids are indices into flat arrays. */
#define NO_ID UINT32_MAX
typedef VEC(uint32_t) id_vec;
typedef VEC(uint64_t) u64_vec;
typedef VEC(const char *) name_vec;

NEVER_NULL void *vec_grow(void *data, size_t *cap, size_t len, size_t extra, size_t element_size);

/* Makes room for `extra` more elements. Afterwards `data` is not NULL. */
#define vec_reserve(vec, extra)                                                                              \
	({                                                                                                   \
		__auto_type reserved_ = (vec);                                                               \
		size_t extra_ = (extra);                                                                     \
		if (__builtin_expect(!reserved_->data || reserved_->cap - reserved_->len < extra_, 0))       \
			reserved_->data = vec_grow(reserved_->data, &reserved_->cap, reserved_->len, extra_, \
						   sizeof *reserved_->data);                                 \
	})

/* Appends one element and gives its index. */
#define vec_push(vec, ...)                                         \
	({                                                         \
		__auto_type pushed_ = (vec);                       \
		__typeof__(*pushed_->data) element_ = __VA_ARGS__; \
		vec_reserve(pushed_, 1);                           \
		pushed_->data[pushed_->len] = element_;            \
		pushed_->len++;                                    \
	})

#define vec_append(vec, elements, count)                                   \
	({                                                                 \
		__auto_type appended_ = (vec);                             \
		size_t count_ = (count);                                   \
		vec_reserve(appended_, count_);                            \
		if (count_)                                                \
			memcpy(appended_->data + appended_->len, elements, \
			       count_ * sizeof *appended_->data);          \
		appended_->len += count_;                                  \
	})

/* Sets the length. New elements have every byte set to `fill`: 0, or 0xff for NO_ID. */
#define vec_resize(vec, new_len, fill)                                                             \
	({                                                                                         \
		__auto_type resized_ = (vec);                                                      \
		size_t len_ = (new_len), added_ = len_ > resized_->len ? len_ - resized_->len : 0; \
		vec_reserve(resized_, added_);                                                     \
		memset(resized_->data + resized_->len, fill, added_ * sizeof *resized_->data);     \
		resized_->len = len_;                                                              \
	})

#define vec_last(vec) ((vec)->data[(vec)->len - 1])
#define vec_pop(vec) ((vec)->data[--(vec)->len])
#define vec_deinit(vec) (free((vec)->data), (vec)->data = NULL, (vec)->len = (vec)->cap = 0)
#define vec_foreach(element, vec)                                                                            \
	for (__typeof__(*(vec)->data) *element = (vec)->data; element && element < (vec)->data + (vec)->len; \
	     element++)

/* `compare` takes (const void *, const void *, void *context). The sort need not be stable. */
#define vec_sort(vec, compare, context) \
	((vec)->len > 1 ? qsort_r((vec)->data, (vec)->len, sizeof *(vec)->data, compare, context) : (void)0)
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For an order with several keys: the first of their comparisons that is not a tie. */
static inline int first_verdict(const int *verdicts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (verdicts[i])
			return verdicts[i];
	return 0;
}

/* Binary search. Gives the first index below `count` at which `is_before`, an expression in the variable
 * `index`, is false: PARTITION_POINT(i, n, ranges[i].start <= address) is one past the candidate range. */
#define PARTITION_POINT(index, count, is_before)                  \
	({                                                        \
		size_t low_ = 0, high_ = (count);                 \
		while (low_ < high_) {                            \
			size_t index = low_ + (high_ - low_) / 2; \
			if (is_before)                            \
				low_ = (index) + 1;               \
			else                                      \
				high_ = (index);                  \
		}                                                 \
		low_;                                             \
	})
