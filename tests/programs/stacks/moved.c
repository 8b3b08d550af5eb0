/* Replaces part of its code by an anonymous copy, as those who want huge pages do, and spins there for the
 * given seconds. With a second argument, it generates other code in that place. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "spin.h"

#define MOVED FRAME __attribute__((section("moved")))

__asm__(".pushsection moved,\"ax\"; .balign 4096; .subsection 1; .balign 4096; .popsection");
extern char code_start[] __asm__("__start_moved"), code_end[] __asm__("__stop_moved");

MOVED void inner(double seconds)
{
	SPIN(seconds);
}

MOVED void outer(double seconds)
{
	inner(seconds);
	AFTER_CALL();
}

int main(int argc, char **argv)
{
	static const char count_down[] =
		"\xb9\0\0\x10\0\xff\xc9\x75\xfc\xc3"; /* mov $1<<20,%ecx; dec; jnz; ret */
	size_t size = (size_t)(code_end - code_start);
	char *saved = memcpy(malloc(size), code_start, size);
	char *copy = mmap(code_start, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
			  -1, 0);
	memcpy(copy, argc > 2 ? count_down : saved, argc > 2 ? sizeof count_down : size);
	free(saved);
	mprotect(copy, size, PROT_READ | PROT_EXEC);
	puts("moved");
	fflush(stdout);
	double seconds = strtod(argv[1], NULL);
	if (argc > 2)
		FOR_SECONDS(seconds, 1)((void (*)(void))copy)();
	else
		outer(seconds);
	return 0;
}
