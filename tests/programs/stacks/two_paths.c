/*
 * two_paths inside|beyond PHASE SECONDS: keeps switching between two call paths that are too deep for the
 * kernel's copy, and whose frames lie at the same addresses. It stays PHASE seconds at the bottom of each.
 *
 *	inside:  path_a, descend..., leaf_a, spin     or the same with b
 *	beyond:  path_a, descend..., spin             or the same with b
 *
 * At the bottom the thread is named "a" or "b", which says what the stack really is.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "spin.h"

#define DEPTH 500

static double phase;
static const char *volatile name;

FRAME void spin(void)
{
	prctl(PR_SET_NAME, name);
	FOR_SECONDS(phase, 20000) AFTER_CALL();
	prctl(PR_SET_NAME, "between");
}

FRAME int descend(int depth, void (*leaf)(void))
{
	volatile char pad[200] = {1};
	if (depth > 1)
		pad[1] = (char)descend(depth - 1, leaf);
	else
		leaf();
	return pad[0];
}

#define PATH(letter)                                           \
	FRAME void leaf_##letter(void)                         \
	{                                                      \
		spin();                                        \
		name = #letter;                                \
	}                                                      \
	FRAME void path_##letter(int inside)                   \
	{                                                      \
		name = #letter;                                \
		descend(DEPTH, inside ? leaf_##letter : spin); \
		AFTER_CALL();                                  \
	}
PATH(a)
PATH(b)

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;
	int inside = strcmp(argv[1], "inside") == 0;
	phase = atof(argv[2]);
	FOR_SECONDS(atof(argv[3]), 1)
	{
		path_a(inside);
		path_b(inside);
	}
	return 0;
}
