/* All that the preloaded library knows of arm64. */
#pragma once

#include "capture/heap/ring_layout.h"

#define STACK_POINTER 31
#define RED_ZONE 0
#define VDSO_CLOCK "__kernel_clock_gettime"

static inline long system_call(long number, long a, long b, long c, long d, long e, long f)
{
	register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
			 x2 __asm__("x2") = c;
	register long x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
	__asm__ volatile("svc 0"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
			 : "memory");
	return x0;
}

/* Those that a callee saves, by DWARF number. The caller must not return before its stack is copied. */
static inline __attribute__((always_inline)) void save_registers(struct ring_stack *stack)
{
	register __u64 scratch __asm__("x9");
	__asm__ volatile("stp x19, x20, [%1, 152]\n\t"
			 "stp x21, x22, [%1, 168]\n\t"
			 "stp x23, x24, [%1, 184]\n\t"
			 "stp x25, x26, [%1, 200]\n\t"
			 "stp x27, x28, [%1, 216]\n\t"
			 "stp x29, x30, [%1, 232]\n\t"
			 "mov %0, sp\n\t"
			 "str %0, [%1, 248]\n\t"
			 "adr %0, .\n\t"
			 "str %0, [%1, 256]"
			 : "=&r"(scratch)
			 : "r"(stack->registers)
			 : "memory");
	stack->pc = scratch;
	stack->known = 0x3fffULL << 19;
}

/* Not memcpy(): a sanitizer's would object to reading whole stacks. */
static inline void copy_bytes(void *to, __u64 from, __u64 size)
{
	typedef unsigned char __attribute__((vector_size(16), aligned(1), may_alias)) chunk;
	__u64 at = 0;
	for (; at + sizeof(chunk) <= size; at += sizeof(chunk))
		*(volatile chunk *)((char *)to + at) = *(const chunk *)(from + at);
	for (; at < size; at++)
		((volatile char *)to)[at] = *(const char *)(from + at);
}

static inline __u64 thread_pointer(void)
{
	return (__u64)__builtin_thread_pointer();
}
