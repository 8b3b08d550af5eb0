/* Generates two functions, announces them in a jitdump, and spins under each. The first has a record that
 * describes its frame, which its instructions do not show. The second has none. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spin.h"

enum { CODE_LOAD = 0, CODE_UNWINDING_INFO = 4, FRAME_BYTES = 16 };

/* push %rbx; mov %rsi,%rbx; sub %rbx,%rsp; call *%rdi; add %rbx,%rsp; pop %rbx; ret */
static const char described[] = "\x53\x48\x89\xf3\x48\x29\xdc\xff\xd7\x48\x01\xdc\x5b\xc3";
/* sub $8,%rsp; call *%rdi; add $8,%rsp; ret */
static const char plain[] = "\x48\x83\xec\x08\xff\xd7\x48\x83\xc4\x08\xc3";

/* A CIE, and an FDE for 14 bytes that start 16 before the tables. */
static const char eh_frame[] = "\x14\0\0\0\0\0\0\0\1zR\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1\0\0"
			       "\x1c\0\0\0\x1c\0\0\0\xd0\xff\xff\xff\x0e\0\0\0\0"
			       "\x41\x0e\x10\x83\2\x46\x0e\x20\x45\x0e\x10\x41\x0e\x08\0";

static FILE *dump;

static void put(const void *bytes, size_t size)
{
	fwrite(bytes, 1, size, dump);
}

static void put_head(uint32_t type, size_t size)
{
	put((uint32_t[]){type, (uint32_t)(16 + size), 0, 0}, 16);
}

static void announce(char *place, const char *name, const char *code, size_t size)
{
	memcpy(place, code, size);
	put_head(CODE_LOAD, 40 + strlen(name) + 1 + size);
	put((uint64_t[]){0, (uintptr_t)place, (uintptr_t)place, size, (uintptr_t)place}, 40);
	put(name, strlen(name) + 1);
	put(code, size);
	fflush(dump);
}

FRAME void spin(void)
{
	SPIN(0.1);
}

int main(void)
{
	char path[32];
	snprintf(path, sizeof path, "jit-%d.dump", getpid());
	dump = fopen(path, "w+");
	put((uint32_t[]){0x4A695444, 1, 40, 62, 0, (uint32_t)getpid(), 0, 0, 0, 0}, 40);
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		return 1;

	put_head(CODE_UNWINDING_INFO, 24 + sizeof eh_frame - 1);
	put((uint64_t[]){sizeof eh_frame - 1, 0, 0}, 24);
	put(eh_frame, sizeof eh_frame - 1);
	announce(code, "described", described, sizeof described - 1);
	announce(code + 64, "plain", plain, sizeof plain - 1);

	for (int offset = 0; offset <= 64; offset += 64)
		((void (*)(void (*)(void), long))(code + offset))(spin, FRAME_BYTES);
	return 0;
}
