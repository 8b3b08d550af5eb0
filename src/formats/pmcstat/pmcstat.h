/*
 * The call graph of FreeBSD's pmcstat -G. It is inverted: a line without indentation is a sampled function,
 * and below it stand its callers.
 *
 *	@ cpu_clk_unhalted.core_p [200 samples]
 *
 *	75.00%  [150]      copy_block @ /lib/libdemo.so.1
 *	 80.00%  [120]       load_file @ /usr/bin/demo
 *	  100.0%  [120]        main
 *
 * What a count has beyond those of its callers is the number of chains that end there. A line without an
 * image is in the image of the line before it, which need not be its parent.
 */
#pragma once

#include "formats/format.h"

#define PMCSTAT_IMAGE_MARK " @ "

enum fit pmcstat_sniff(struct str head);
struct error *pmcstat_read(const struct source *source, struct builder *builder);
struct error *pmcstat_write(const struct view *view, const struct write_options *options, FILE *out);
