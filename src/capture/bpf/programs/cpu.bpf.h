/* Chooses the header with all that the programs know of the CPU. The build defines the macro. */
#pragma once

#if defined(CAIRN_BPF_x86_64)
#include "capture/bpf/programs/cpu_x86_64.bpf.h"
#elif defined(CAIRN_BPF_aarch64)
#include "capture/bpf/programs/cpu_aarch64.bpf.h"
#else
#error "the BPF programs do not know this CPU; configure with -DCAIRN_BPF=OFF"
#endif
