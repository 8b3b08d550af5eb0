/*
 * A JVM's generated code. It is kept in "blobs", each a compiled method, or the interpreter, or some stubs.
 *
 * A blob may be freed and its place taken. So one that is known is checked again for the first sample that is
 * newer than the last check, and keeps its names until another is found there. That one has them from the
 * start of its tenure.
 */
#pragma once

#include "runtimes/common/way_out.h"
#include "runtimes/hotspot/methods.h"

struct code_heap {
	uint64_t low, limit, segments;
	uint32_t segment_shift;
};

/* The place of a call or a safepoint, with the methods that are active there. */
struct pc_desc {
	uint32_t offset; /* from the start of the code to the end of the instruction */
	uint32_t scope;
	uint32_t frame; /* 0 until it has been decoded */
};

enum blob_kind { BLOB_METHOD, BLOB_STUBS, BLOB_ADAPTERS, BLOB_CONTINUATION };

struct blob {
	uint64_t start, end, code;
	uint64_t identity;
	struct tenure tenure;
	enum blob_kind kind;
	uint64_t frame_bytes, framed_at; /* the second is where the prologue ends, or 0 */
	uint32_t frame;			 /* of its method's entry, or named after the blob */
	struct ways_out ways;

	/* Of a compiled method. */
	uint64_t method, scopes, metadata;
	uint64_t deoptimizer; /* where a frame returns to once its code is void */
	uint32_t original_pc; /* where in such a frame its real return address is */
	VEC(struct pc_desc) descs;
};

struct code_cache {
	struct java_methods methods;
	VEC(struct code_heap) heaps;
	uint64_t interpreter, interpreter_end, call_stub_return;
	VEC(struct blob *) blobs;
	struct map blobs_by_start, blobs_by_pc, stub_frames;
};

void code_cache_deinit(struct code_cache *cache);
/* Learns where the code is, as far as the JVM has set it up. */
void code_cache_locate(struct code_cache *cache);

bool code_cache_holds(const struct code_cache *cache, uint64_t address);
/* NULL if there is none. It stays where it is, but the next call may change it. */
struct blob *code_cache_find(struct code_cache *cache, uint64_t address);

/* Whether a compiled method's frames are known to be those of the present sample. */
bool blob_was_running(struct code_cache *cache, const struct blob *blob);
/* Whether a call of a compiled method returns to this address. */
bool blob_has_call_before(const struct blob *blob, uint64_t pc);
/* The frame at a return address. A stopped one takes the methods of the next place that has any. */
uint32_t blob_frame(struct code_cache *cache, struct blob *blob, uint64_t pc, bool is_stopped);

static inline bool is_in_interpreter(const struct code_cache *cache, uint64_t address)
{
	return address >= cache->interpreter && address < cache->interpreter_end;
}
