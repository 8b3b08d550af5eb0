/* All that the preloaded library knows of x86-64. */
#pragma once

#include "capture/heap/ring_layout.h"

#define STACK_POINTER 7
#define RED_ZONE 128
#define VDSO_CLOCK "__vdso_clock_gettime"

static inline long system_call(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

/* Those that a callee saves, by DWARF number. The caller must not return before its stack is copied. */
static inline __attribute__((always_inline)) void save_registers(struct ring_stack *stack)
{
	__asm__ volatile("mov %%rbx, 24(%1)\n\t"
			 "mov %%rbp, 48(%1)\n\t"
			 "mov %%rsp, 56(%1)\n\t"
			 "mov %%r12, 96(%1)\n\t"
			 "mov %%r13, 104(%1)\n\t"
			 "mov %%r14, 112(%1)\n\t"
			 "mov %%r15, 120(%1)\n\t"
			 "lea (%%rip), %0\n\t"
			 "mov %0, 128(%1)"
			 : "=&a"(stack->pc)
			 : "r"(stack->registers)
			 : "memory");
	stack->known = 1 << 3 | 3 << 6 | 0x1f << 12;
}

/* Not memcpy(): a sanitizer's would object to reading whole stacks. */
static inline void copy_bytes(void *to, __u64 from, __u64 size)
{
	__asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline __u64 thread_pointer(void)
{
	__u64 pointer;
	__asm__("mov %%fs:0, %0" : "=r"(pointer));
	return pointer;
}
