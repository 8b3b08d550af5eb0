/*
 * The capabilities that setcap gave to this program. They are switched off at the start, and a thread
 * switches on those of one purpose for one scope, so no file is parsed and no library loaded with them:
 *
 *	WITH_PRIVILEGE(TO_INSPECT_PROCESSES);
 *	return process_vm_readv(...);
 *
 * For root and for an ordinary user all of this does nothing, and costs no system call.
 */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum purpose {
	TO_SAMPLE,	      /* perf events and their rings, BPF, tracefs */
	TO_INSPECT_PROCESSES, /* another user's memory and /proc/PID */
	TO_NAME_KERNEL_CODE,  /* the addresses in /proc/kallsyms, which count at its opening */
};

/* Call it first in main(). A new thread starts with what is on in its creator, so start none with a
 * privilege. */
void privilege_lower(void);
/* Gives them up for good in the calling thread, which should be the only one. */
struct error *privilege_give_up(void);
/* The same for capabilities from anywhere: a service's ambient ones, and root's. */
struct error *privilege_drop_all(void);
/* Whether this CAP_* is on, or could be switched on. */
bool privilege_includes(int capability);

/* Gives what was on before, for privilege_end(). Neither changes errno. */
uint64_t privilege_begin(enum purpose purpose);
void privilege_end(const uint64_t *before);
#define WITH_PRIVILEGE(purpose)                                                         \
	__attribute__((unused)) SCOPED(privilege_end) const uint64_t before_##purpose = \
		privilege_begin(purpose)

/* The reverse, for code that parses a file and may be reached from such a scope. */
uint64_t privilege_suspend(void);
#define WITHOUT_PRIVILEGE \
	__attribute__((unused)) SCOPED(privilege_end) const uint64_t suspended_ = privilege_suspend()
