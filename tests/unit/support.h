/* What every unit test needs: cmocka, and assertions on Cairn's own types. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/str.h"

void assert_ok(struct error *err);
/* Asserts a failure whose message contains `part`, and destroys it. */
void assert_fails(struct error *err, const char *part);
void assert_str(struct str actual, const char *expected);

/* Seeded random numbers below `bound`. */
uint64_t random_below(uint64_t *seed, uint64_t bound);
