/* All that the BPF programs know of arm64. */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>

#include "capture/bpf/protocol.h"

#define RED_ZONE 16 /* the ABI has none, but Go keeps the frame pointer under the stack pointer */
#define DWARF_SP 31
#define DWARF_PC 32
#define PSR_MODE32_BIT 0x10

/* The kernel's rt_sigframe lies under a frame record, and grows with the vector registers that it holds. */
#define SIGNAL_FRAME_LR 552
#define SIGNAL_FRAME_SP 560
#define SIGNAL_FRAME_RECORDS 592
#define FPSIMD_MAGIC 0x46508001
#define LEAST_SIGNAL_FRAME_BYTES 4688
#define MOST_SIGNAL_FRAME_BYTES (80 << 10)

/* The kernel's user_pt_regs, which is part of its ABI. Common code uses `ip` and `sp` only. */
struct registers {
	__u64 x[31], sp, ip, pstate;
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct thread_struct {
	struct {
		unsigned long tp_value;
	} uw;
	unsigned int vl[1]; /* SVE's vector length in bytes */
};

#pragma clang attribute pop

/* As of the thread's start or last switch, which is recent enough: it is set once. */
static __always_inline __u64 thread_pointer(const struct thread_struct *thread)
{
	return thread->uw.tp_value;
}

/* Of the program's thread-local words, which follow the control block. */
static __always_inline __u64 thread_local_address(__u64 thread_pointer, __u32 index)
{
	return thread_pointer + 16 + 8 * (__u64)index;
}

static __always_inline __u64 goroutine_register(const struct registers *user)
{
	return user->x[28];
}

static __always_inline __u64 return_address_at_entry(const struct registers *user)
{
	return user->x[30];
}

#define RETURN_BYTES 0 /* by which a return moves the stack pointer */

/* The first four, at a function's entry. */
static __always_inline void load_arguments(const struct registers *user, __u64 *arguments)
{
	arguments[0] = user->x[0], arguments[1] = user->x[1], arguments[2] = user->x[2],
	arguments[3] = user->x[3];
}

static __always_inline __u64 function_result(const struct registers *user)
{
	return user->x[0];
}

static __always_inline bool is_64_bit(const struct registers *user)
{
	return !(user->pstate & PSR_MODE32_BIT);
}

/* The kernel saves them with every interrupt masked, its pseudo-NMIs too. */
static __always_inline bool is_saving_registers(const struct registers *user, __u64 kernel_sp)
{
	return false;
}

/* By DWARF number, which is their order. */
static __always_inline void store_registers(struct wire_header *header, const struct registers *from,
					    const struct thread_struct *thread)
{
	enum { COUNT = 33 };
	bpf_probe_read_kernel(header->registers, COUNT * sizeof *header->registers, from);
	header->registers[COUNT] = thread->vl[0] / 8;
	header->pc = from->ip;
	header->known = (1ULL << (COUNT + 1)) - 1;
}

struct frame_search {
	__u64 record, sp;
};

/* The frame is known by its first record of vector registers, and by the link register that it shares with
 * the frame record. */
static long try_signal_frame(__u32 index, struct frame_search *search)
{
	__u64 frame = search->record - LEAST_SIGNAL_FRAME_BYTES - 16 * (__u64)index, in_frame, in_record;
	__u32 magic;
	bpf_probe_read_user(&magic, sizeof magic, (void *)(frame + SIGNAL_FRAME_RECORDS));
	bpf_probe_read_user(&in_frame, sizeof in_frame, (void *)(frame + SIGNAL_FRAME_LR));
	bpf_probe_read_user(&in_record, sizeof in_record, (void *)(search->record + 8));
	if (magic != FPSIMD_MAGIC || in_frame != in_record)
		return 0;
	bpf_probe_read_user(&search->sp, sizeof search->sp, (void *)(frame + SIGNAL_FRAME_SP));
	return 1;
}

/* The stack pointer of the code that a handler on the alternate stack interrupted, or 0. */
static __always_inline __u64 interrupted_sp(__u64 alternate_top)
{
	struct frame_search search = {.record = (alternate_top - 16) & ~15ULL};
	bpf_loop(MOST_SIGNAL_FRAME_BYTES / 16, try_signal_frame, &search, 0);
	return search.sp;
}
