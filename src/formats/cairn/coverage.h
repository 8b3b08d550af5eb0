/*
 * What the files of a folder cover. A recorder may be restarted with other events, and then a
 * metric's figures are those of some files only. A file has the metrics that it lists, with samples or not.
 */
#pragma once

#include "profile/building/builder.h"

/* Zero-initialized is empty. */
struct coverage {
	uint32_t files;
	id_vec files_of_metric;
};

void coverage_deinit(struct coverage *coverage);
/* `metrics` are the builder's ids. A file without any does not count. */
void coverage_add_file(struct coverage *coverage, const id_vec *metrics);
/* Warns of the metrics that some files lack, and prefers one that most have. Warns also of a recording that
 * two files hold. */
void coverage_apply(const struct coverage *coverage, struct builder *builder);
