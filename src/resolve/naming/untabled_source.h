/*
 * Finds where functions start in stripped code that has no unwind tables to say so, from what refers to them.
 * Their samples then add up. It also takes back a name that came from an exported symbol without a size, if
 * another function starts in between.
 */
#pragma once

#include "binary/names/symbol_source.h"

extern const struct symbol_source untabled_source;
