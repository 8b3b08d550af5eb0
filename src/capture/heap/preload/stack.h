/* Copying the stack that the thread is on. No way of going wrong here may hurt the program. */
#pragma once

#include "capture/heap/preload/system.h"

/* Sets the pieces from the registers, and gives their total size. */
size_t stack_measure(struct ring_stack *stack);
/* Copies them. One that turns out to be shorter is made so. Gives where the copy ends. */
unsigned char *stack_copy(struct ring_stack *stack, unsigned char *to);

/* Whether the 8 bytes there are, just now. */
bool is_readable(uint64_t address);
/* As much as is readable, from the start. */
size_t read_own_memory(void *to, uint64_t address, size_t size);
