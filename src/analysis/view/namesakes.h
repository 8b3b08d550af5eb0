/* Different functions of one name, such as two static functions or two lambdas, are told apart by their
 * places. */
#pragma once

#include "analysis/view/view.h"

struct namesake {
	struct str file; /* without "." and ".." in it, since each unit has its own way to a header */
	uint32_t line, column;
	struct str label; /* from label_namesakes() */
};
typedef VEC(struct namesake) namesake_vec;

/* Where a function of the view's profile is declared. It lasts as long as the view. */
struct namesake namesake_of(struct view *view, uint32_t id);
/* Gives each the name and as much of its place as it takes: "process (a.c:10)", "process (net/util.c:10)",
 * "main::{lambda}::operator() (a.cpp:5:31)". One that is alone gets just the name. */
void label_namesakes(namesake_vec *namesakes, struct str name, struct arena *arena);
