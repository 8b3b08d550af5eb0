/* The names of a Linux kernel, its modules and its BPF programs, from kallsyms. One thread at a time. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"
#include "binary/locate/search_paths.h"
#include "binary/names/symbol.h"

struct kernel_request {
	bool live;	     /* it is the running kernel */
	struct str build_id; /* raw bytes, or empty */
	/* Where a symbol such as _text lay when recording, if known; each boot moves the kernel. */
	struct str anchor;
	uint64_t anchor_address;
};

struct kernel_symbols;

/* From --kallsyms, else the running kernel if it is the one asked for, else perf's build-id cache. It is
 * quick: the list is read by the lookups. The error says why there are no names, and the remedy. */
struct error *kernel_symbols_create(const struct search_paths *paths, const struct kernel_request *request,
				    struct kernel_symbols **result);
void kernel_symbols_destroy(struct kernel_symbols *symbols);
DEFINE_AUTO(kernel_symbols_destroy, struct kernel_symbols *)

/* Reads on in the list on another thread, until the first lookup. */
void kernel_symbols_read_ahead(struct kernel_symbols *symbols);
/* Answers the queries that have no frames yet; the addresses are as they ran. Those in a kernel module get
 * its name, such as "[ext4]". The answers last until the next call. */
void kernel_symbols_lookup(struct kernel_symbols *symbols, struct symbol_query *queries, size_t count);
/* For an address that was looked up: its symbol as the list has it, or "", and how far into that it lies. */
struct str kernel_symbols_find(const struct kernel_symbols *symbols, uint64_t address, uint64_t *offset);

/* Whether the running kernel has this symbol at this address, as far as it shows them to this user. */
bool kernel_running_has(struct str symbol, uint64_t address);
/* Appends the running kernel's build id, as raw bytes, if it has one. */
void kernel_running_build_id(struct strbuf *out);
/* The same for one of its loaded modules. */
void kernel_module_build_id(struct str module, struct strbuf *out);
