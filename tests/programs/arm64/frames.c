/*
 * The frames that only arm64 has, in a program without a C library, so that it is small. Each scene spins
 * under its own function. Build it with:
 *
 *   aarch64-linux-gnu-gcc -O2 -static -nostdlib -march=armv8.2-a+sve -mbranch-protection=standard \
 *           -Wl,--section-start=.far=0x20000000,--build-id,-z,max-page-size=4096 frames.c
 *
 * tests/data/arm64 has that file, and two recordings of it under QEMU:
 *
 *   perf record -N --buildid-mmap -e cycles:u -c 400009 --call-graph dwarf,5120 -z -o dwarf.perf.data
 * ./frames perf record -N --buildid-mmap -e cycles:u -c 400009 -g -z -o pointers.perf.data ./frames
 */
#include <arm_sve.h>

#define FRAME __attribute__((noipa))
#define AFTER_CALL() __asm__ volatile("" ::: "memory")
#define ROUNDS 1000000

enum { SYS_KILL = 129, SYS_SIGACTION = 134, SYS_GETPID = 172, SIGUSR1 = 10, SA_RESTORER = 1 << 26 };

long system_call(long first, long second, long third, long fourth, long number);
void restorer(void), without_tables(void);

#define ASSEMBLY(name, body) \
	".globl " #name "\n.type " #name ",%function\n" #name ":\n" body "\n.size " #name ",.-" #name "\n"
__asm__(".text\n" ASSEMBLY(
	_start,
	".cfi_startproc; .cfi_undefined x30; mov x29, #0; bl main; mov x8, #93; svc #0; .cfi_endproc"));
__asm__(ASSEMBLY(system_call, ".cfi_startproc; mov x8, x4; svc #0; ret; .cfi_endproc") "nop");
__asm__(ASSEMBLY(restorer, "mov x8, #139; svc #0"));
/* As in codecs: vector registers saved by st1, and x29 used for data. */
__asm__(ASSEMBLY(without_tables,
		 "sub sp, sp, #32; st1 {v8.8b-v11.8b}, [sp]; stp x29, x30, [sp, #-48]!; mov x29, #1;"
		 "bl leaf; ldp x29, x30, [sp], #48; ld1 {v8.8b-v11.8b}, [sp], #32; ret"));

/* Its return address stays in the link register. */
FRAME void leaf(void)
{
	for (int i = 0; i < ROUNDS; i++)
		AFTER_CALL();
}

FRAME void signed_frame(void)
{
	leaf();
	AFTER_CALL();
}

FRAME void pushes(void)
{
	__asm__ volatile("" ::: "x19", "x20", "x21", "x28", "x30");
}

FRAME void in_prologue(void)
{
	for (int i = 0; i < ROUNDS / 4; i++)
		pushes();
}

FRAME void use_vector(svuint8_t *vector)
{
	*vector = svdup_u8(1);
	leaf();
	AFTER_CALL();
}

/* The size of its frame depends on the length of the CPU's vectors. */
__attribute__((optimize("omit-frame-pointer"))) FRAME void scalable_frame(void)
{
	svuint8_t vector;
	use_vector(&vector);
}

FRAME void handler(void)
{
	leaf();
	AFTER_CALL();
}

FRAME void in_signal(void)
{
	long action[] = {(long)handler, SA_RESTORER, (long)restorer, 0};
	system_call(SIGUSR1, (long)action, 0, sizeof(long), SYS_SIGACTION);
	system_call(system_call(0, 0, 0, 0, SYS_GETPID), SIGUSR1, 0, 0, SYS_KILL);
	AFTER_CALL();
}

__attribute__((section(".far"))) FRAME void far_away(void)
{
	AFTER_CALL();
}

FRAME void through_veneer(void)
{
	for (int i = 0; i < ROUNDS / 2; i++)
		far_away();
}

int main(void)
{
	signed_frame();
	in_prologue();
	scalable_frame();
	in_signal();
	through_veneer();
	without_tables();
	return 0;
}
