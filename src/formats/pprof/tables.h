/* The tables of a pprof profile, and the way from its locations to frames. */
#pragma once

#include "base/map.h"
#include "formats/pprof/pprof.h"

/* Zero-initialized is empty. */
struct pprof_tables {
	Pprof__Profile *message;		   /* without its samples */
	struct map mappings, functions, locations; /* from ids to positions in `message` */
	id_vec frames;				   /* of each location in turn, outermost first */
	id_vec first_frame;			   /* for each location, and one more */
	struct resolver *resolver;		   /* once a location has no name */
	struct error *error;			   /* the first reference to something that is not there */
};

void pprof_tables_deinit(struct pprof_tables *tables);
/* `fields` are those of a Profile. Locations without names are looked up in the binaries. */
struct error *pprof_tables_load(struct pprof_tables *tables, struct str fields, struct builder *builder,
				const struct read_options *options);

/* These two leave a bad reference in `error`. */
struct str pprof_text(struct pprof_tables *tables, int64_t position);
/* `stack` with the frames of a location called from it. */
uint32_t pprof_push_location(struct pprof_tables *tables, struct builder *builder, uint32_t stack,
			     uint64_t location_id);
