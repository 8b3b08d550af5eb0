/* What a record may carry beside its stack. The BPF programs include this too. */
#pragma once

#define MOST_COMMAND_LINE_BYTES (32 << 10)

enum payload_type {
	PAYLOAD_OWN,	    /* laid out by the record's source, and read by no other */
	PAYLOAD_TRACEPOINT, /* a tracepoint's fields, as its format describes them */
	PAYLOAD_SCRIPT,	    /* the frames of a script: see runtimes/cpython/probe.h */
	PAYLOAD_ARGUMENTS,  /* of a new program, each with its NUL */
	PAYLOAD_TYPE_COUNT
};
