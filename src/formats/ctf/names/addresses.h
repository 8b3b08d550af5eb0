/*
 * Names for the function addresses in a trace, from its load events and from --symbols.
 *
 * Addresses are named at the end, because a tracer can announce an object after code in it has run: the
 * list of a running process's objects takes a while, and a library's constructors precede its load event.
 */
#pragma once

#include "base/error.h"
#include "base/str.h"

struct ctf_reader;
struct addresses;

NEVER_NULL struct addresses *addresses_create(struct ctf_reader *reader);
void addresses_destroy(struct addresses *addresses);
struct error *addresses_read_symbol_files(struct addresses *addresses);

/* `base` is the address of the object's lowest segment. It replaces the objects that it overlaps. */
void addresses_load(struct addresses *addresses, int64_t pid, uint64_t base, uint64_t size, struct str path);
void addresses_set_build_id(struct addresses *addresses, int64_t pid, uint64_t base, struct str build_id);
void addresses_unload(struct addresses *addresses, int64_t pid, uint64_t base);

/* A late label of the reader, the same for as long as the address is in the same object. */
uint32_t addresses_label(struct addresses *addresses, int64_t pid, uint64_t address);
/* Names all those labels. */
void addresses_finish(struct addresses *addresses);
