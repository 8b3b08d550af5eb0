/* The few kernel types that the BPF program reads. libbpf fits their offsets to the running kernel. */
#pragma once

#include <linux/bpf.h>
#include <linux/types.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "capture/bpf/programs/cpu.bpf.h"

#define PF_IO_WORKER 0x00000010
#define PF_KTHREAD 0x00200000
#define MAX_PID_NS_LEVEL 32

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct mm_struct {
	unsigned long start_code, end_code, start_stack, arg_start, arg_end;
};

struct vm_area_struct {
	unsigned long vm_start, vm_end;
};

struct ns_common {
	unsigned int inum;
};

struct pid_namespace {
	struct ns_common ns;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct uprobe_task {
	unsigned long vaddr, xol_vaddr;
};

struct sched_entity {
	__u64 sum_exec_runtime;
};

struct task_struct {
	struct sched_entity se;
	unsigned int flags;
	unsigned int in_execve : 1;
	int pid, tgid;
	unsigned long nvcsw, nivcsw;
	struct mm_struct *mm;
	struct task_struct *group_leader, *real_parent;
	struct pid *thread_pid;
	unsigned long sas_ss_sp, sas_ss_size;
	struct uprobe_task *utask;
	struct thread_struct thread;
};

struct perf_event_attr {
	__u64 sig_data;
};

struct perf_event {
	struct perf_event_attr attr;
	struct perf_event *parent;
	__u64 id;
};

struct bpf_perf_event_data_kern {
	struct perf_event *event;
};

#pragma clang attribute pop
