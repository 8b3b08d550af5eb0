/* All that the BPF programs know of x86-64. */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>

#include "capture/bpf/protocol.h"

#define RED_ZONE 128
#define DWARF_SP 7
#define DWARF_PC 16
#define USER_CS_64_BIT 0x33
#define CPU_ENTRY_AREA 0xfffffe0000000000 /* 512 GiB that hold the stacks on which the kernel is entered */

/* In the kernel's signal frame: offsets from the ucontext, which is 64-byte aligned. */
#define UCONTEXT_SP 160
#define UCONTEXT_FPSTATE 224
#define UCONTEXT_TO_FPSTATE 448
#define SIGNAL_FRAME_BYTES (16 << 10)

/* The kernel's pt_regs, which is part of its ABI. Common code uses `ip` and `sp` only. */
struct registers {
	__u64 r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di, orig_ax, ip, cs, flags, sp,
		ss;
};

struct thread_struct {
	unsigned long fsbase;
} __attribute__((preserve_access_index));

static __always_inline __u64 thread_pointer(const struct thread_struct *thread)
{
	return thread->fsbase;
}

/* Of the program's thread-local words, which end at the thread pointer. */
static __always_inline __u64 thread_local_address(__u64 thread_pointer, __u32 index)
{
	return thread_pointer - 8 - 8 * (__u64)index;
}

static __always_inline __u64 goroutine_register(const struct registers *user)
{
	return user->r14;
}

static __always_inline __u64 return_address_at_entry(const struct registers *user)
{
	__u64 address;
	bpf_probe_read_user(&address, sizeof address, (void *)user->sp);
	return address;
}

#define RETURN_BYTES 8 /* by which a return moves the stack pointer */

/* The first four, at a function's entry. */
static __always_inline void load_arguments(const struct registers *user, __u64 *arguments)
{
	arguments[0] = user->di, arguments[1] = user->si, arguments[2] = user->dx, arguments[3] = user->cx;
}

static __always_inline __u64 function_result(const struct registers *user)
{
	return user->ax;
}

static __always_inline bool is_64_bit(const struct registers *user)
{
	return (__u16)user->cs == USER_CS_64_BIT;
}

/* An NMI can come while the kernel is being entered, when `user` is still partly that of the entry before. As
 * perf_get_regs_user() does, this goes by the interrupted stack pointer, which then is within `user`. Earlier
 * still, it is the user's own, or in the entry area. */
static __always_inline bool is_saving_registers(const struct registers *user, __u64 kernel_sp)
{
	__u64 address;
	bpf_probe_read_kernel(&address, sizeof address, &user); /* makes a number of the pointer */
	return kernel_sp - address - 1 < sizeof *user || (__s64)kernel_sp >= 0 ||
	       kernel_sp >> 39 == CPU_ENTRY_AREA >> 39;
}

/* By DWARF number. */
static __always_inline void store_registers(struct wire_header *header, const struct registers *from,
					    const struct thread_struct *thread)
{
	__u64 *to = header->registers;
	to[0] = from->ax, to[1] = from->dx, to[2] = from->cx, to[3] = from->bx;
	to[4] = from->si, to[5] = from->di, to[6] = from->bp, to[7] = from->sp;
	to[8] = from->r8, to[9] = from->r9, to[10] = from->r10, to[11] = from->r11;
	to[12] = from->r12, to[13] = from->r13, to[14] = from->r14, to[15] = from->r15;
	to[16] = header->pc = from->ip;
	header->known = (1 << 17) - 1;
}

struct frame_search {
	__u64 top, sp;
};

/* The signal frame's size depends on the CPU, but it is known by its pointer to the state just above it. */
static long try_signal_frame(__u32 index, struct frame_search *search)
{
	__u64 context = search->top - UCONTEXT_TO_FPSTATE - 64 * (__u64)index, state;
	bpf_probe_read_user(&state, sizeof state, (void *)(context + UCONTEXT_FPSTATE));
	if (state != context + UCONTEXT_TO_FPSTATE)
		return 0;
	bpf_probe_read_user(&search->sp, sizeof search->sp, (void *)(context + UCONTEXT_SP));
	return 1;
}

/* The stack pointer of the code that a handler on the alternate stack interrupted, or 0. */
static __always_inline __u64 interrupted_sp(__u64 alternate_top)
{
	struct frame_search search = {.top = alternate_top & ~63ULL};
	bpf_loop(SIGNAL_FRAME_BYTES / 64, try_signal_frame, &search, 0);
	return search.sp;
}
