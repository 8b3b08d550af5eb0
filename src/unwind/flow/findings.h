/* The layouts that the analysis of a program has found so far, by address. Zero-initialized is empty. */
#pragma once

#include "base/strset.h"
#include "unwind/flow/callees.h"
#include "unwind/flow/layout.h"

struct findings {
	struct program program;
	bool avoids_frame_pointer; /* see layout_find() */
	struct callees callees;
	struct strset layouts; /* as bytes */
	struct rows rows;      /* of those */
};

static inline void findings_deinit(struct findings *findings)
{
	if (findings->program.release)
		findings->program.release(findings->program.context);
	callees_deinit(&findings->callees);
	strset_deinit(&findings->layouts);
	rows_deinit(&findings->rows);
}

static inline uint32_t findings_add_layout(struct findings *findings, const struct layout *layout)
{
	return strset_add(&findings->layouts, (struct str){(const char *)layout, sizeof *layout});
}

static inline struct layout findings_layout(const struct findings *findings, uint32_t id)
{
	struct layout layout;
	memcpy(&layout, findings->layouts.items.data[id].ptr, sizeof layout);
	return layout;
}
