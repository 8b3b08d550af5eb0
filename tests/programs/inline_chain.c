/* A known chain of inlined calls. It prints the address of the innermost call; link it with -no-pie. */
#include <stdio.h>

#include "inline_chain.h"

INLINED void middle(int count)
{
	for (int i = 0; i < count; i++)
		inner(); /* in middle */
	if (__builtin_expect(count > 1000, 0))
		puts("a second range");
}

__attribute__((noinline)) void outer(int count)
{
	middle(count); /* in outer */
	__asm__ volatile("");
}

int main(int argc, char **argv)
{
	outer(argc);
	return argv == NULL;
}
