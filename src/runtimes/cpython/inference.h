/*
 * A sample's Python frames where no probe copied them. By the time that the sample is read, the thread has
 * moved on, so this is an inference.
 *
 * The sample does hold traces. Each call of the interpreter keeps the address of its frame and of its next
 * instruction in registers or in its part of the stack. Of the stacks that the thread was seen to have, the
 * latest is taken that agrees with these traces, and with the native frames.
 */
#pragma once

#include "runtimes/cpython/observations.h"

/* Zero-initialized is empty. */
struct python_inference {
	VEC(struct observations) threads;
	struct map by_tid;
};

void python_inference_deinit(struct python_inference *inference);

/* Fills `frames`. Where no stack agrees, they are the outer ones that are certain, and a gap. */
void python_infer(struct python_inference *inference, struct python_codes *codes,
		  const struct native_stack *stack, struct python_frames *frames);
