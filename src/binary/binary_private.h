/* What the files behind binary.h share. */
#pragma once

#include "base/head_start.h"
#include "binary/dwarf/debug_info.h"
#include "binary/elf/frame_table.h"
#include "binary/elf/plt.h"
#include "binary/go/go.h"
#include "binary/locate/locate.h"

struct binary {
	struct locator locator;
	struct image *image;
	struct go_tables *go;
	bool is_damaged, has_changed;
	struct function_table functions;
	struct strset warnings;

	/* Each of these is read when first needed. */
	bool has_sought_debug, has_read_eh_frame, has_read_debug_frame, has_read_symbols, has_read_stubs,
		has_read_debug_info;
	struct image *debug;	/* the separate debug file */
	struct image *embedded; /* MiniDebugInfo */
	struct frame_table eh_frame, debug_frame;
	struct symtab symtab;
	bool has_full_symbols; /* more than the exported ones */
	struct plt plt;
	struct debug_info *debug_info;

	struct head_start inflating; /* of `debug` */
	struct head_start sealing;   /* of `symtab` */

	bool has_asked_servers;
	struct debug_info *superseded; /* by a download */
};

/* The file with the module's DWARF: its own or a separate one. NULL if there is none. */
struct image *binary_dwarf_image(struct binary *binary);
struct symtab *binary_symtab(struct binary *binary);
/* NULL if there is none that can be read. */
struct debug_info *binary_debug_info(struct binary *binary);
