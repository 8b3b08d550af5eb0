/* The CPU that Cairn itself runs on, and so records. The BPF programs have theirs in bpf/programs/cpu.bpf.h.
 */
#pragma once

#include "unwind/cpu.h"

#if defined(__x86_64__)
#define HOST_CPU x86_64_cpu
#define HOST_CAN_RECORD true
#elif defined(__aarch64__)
#define HOST_CPU arm64_cpu
#define HOST_CAN_RECORD true
#else
#define HOST_CPU x86_64_cpu
#define HOST_CAN_RECORD false
#endif

/* The DWARF numbers of the registers with a system call's first three arguments. */
#if defined(__aarch64__)
#define HOST_SYSCALL_ARGUMENTS 0, 1, 2
#else
#define HOST_SYSCALL_ARGUMENTS 5, 4, 1
#endif
