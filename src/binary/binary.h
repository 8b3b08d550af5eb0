/*
 * A module: its ELF file, its separate debug file, and the names in both.
 *
 * Creating one only finds and opens files; the rest is read when first needed. Use a binary from one
 * thread at a time. Different binaries share nothing.
 */
#pragma once

#include "base/input.h"
#include "binary/elf/frame_table.h"
#include "binary/elf/plt.h"
#include "binary/elf/symtab.h"
#include "binary/go/go.h"
#include "binary/locate/request.h"
#include "binary/locate/search_paths.h"
#include "binary/names/symbol.h"
#include "profile/profile.h"

struct binary;

/* Always succeeds: a binary whose file is missing or damaged has no image. `paths` must outlive it. */
NEVER_NULL struct binary *binary_create(const struct search_paths *paths,
					const struct binary_request *request);
/* The same, for a module that a profile has recorded. */
NEVER_NULL struct binary *binary_for_module(const struct search_paths *paths, const struct profile *profile,
					    const struct module *module);
void binary_destroy(struct binary *binary);
DEFINE_AUTO(binary_destroy, struct binary *)

/* NULL if no file was found. Where only the debug file was, this is it: see `is_debug_only`. */
struct image *binary_image(const struct binary *binary);
/* The entries in .eh_frame, and in .debug_frame of either file; empty where there are none. The second looks
 * for the debug file, so ask for it only when the first has no rule. The binary owns both. */
const struct frame_table *binary_eh_frame(struct binary *binary);
const struct frame_table *binary_debug_frame(struct binary *binary);

/* NULL unless Go built it, and its tables can be read. */
const struct go_tables *binary_go_tables(struct binary *binary);
/* False unless Go compiled the code at `address`. */
bool binary_go_frame(struct binary *binary, uint64_t address, struct go_frame *frame);

/* Answers the queries that have no frames yet, from DWARF and the symbol tables, in any order of addresses.
 * One large batch is much faster than many small ones. The answers last until the next call. */
void binary_lookup(struct binary *binary, struct symbol_query *queries, size_t count);

/* The symbol that holds an address, and how far it reaches; or NULL. */
const struct elf_symbol *binary_symbol(struct binary *binary, uint64_t address, struct range *extent);
struct stub_target binary_stub_target(struct binary *binary, uint64_t address);
/* The extent of the symbol, or else of the FDE, that holds an address. False if there is neither. */
bool binary_function_range(struct binary *binary, uint64_t address, uint64_t *start, uint64_t *end);

/* Asks the debuginfod servers in DEBUGINFOD_URLS, if that is set, for what the binary lacks. It may wait for
 * the network. True if something came: earlier answers, and the image, are then worth asking for again. */
bool binary_download(struct binary *binary, struct progress progress);

enum module_state binary_state(struct binary *binary);
/* What the user should know so far, each a whole message: a file with another build id, damage, debug
 * information that cannot be read. A file that is simply absent or stripped is not among them. */
const struct strset *binary_warnings(const struct binary *binary);
