/*
 * The code that processes run, shared between all that map it, and the "sites" in it: the distinct addresses
 * that samples have touched. A site is unwound and named once, however many processes and samples reach it.
 */
#pragma once

#include "base/map.h"
#include "binary/binary.h"
#include "resolve/mapping_event.h"
#include "resolve/naming/symbolizer.h"
#include "resolve/options.h"
#include "resolve/processes/address_space.h"
#include "unwind/sources/generated_code.h"
#include "unwind/unwinder.h"

/* The first two modules always exist. */
enum { UNKNOWN_MODULE, LINUX_MODULE };

struct code_module {
	enum code_kind kind;
	enum frame_kind frame_kind;
	struct str path, build_id; /* owned; the second is raw bytes */
	uint64_t device, inode;

	bool is_open;	       /* a file is opened when it is first needed */
	struct binary *binary; /* of an open file */
	struct symbolizer symbolizer;
	/* For code without unwind tables; NULL until it is met. The second avoids the frame pointer. */
	struct flow_analysis *flows[2];
	struct generated_code *generated;
	bool has_sought_runtime;
	struct runtime_file *runtime;	      /* that an open file holds, or NULL */
	bool (*is_plumbing)(struct str name); /* NULL unless it is a runtime's code */
	bool is_retired;		      /* new mappings of the same name get a new module */
	bool is_recent;			      /* it was mapped since modules were last closed */

	struct map sites; /* by the module's own address */
	id_vec unnamed;	  /* sites that await their names */
	bool has_frames;
	uint32_t in_profile; /* 0 until it has a frame of its own */
};

struct site {
	uint64_t address;
	uint32_t module;
	uint32_t first_frame, frame_count; /* within modules.frames; none until it is named */
	struct rule rule;
};

struct modules {
	struct resolver_options options;
	const struct cpu *cpu; /* NULL if it cannot be unwound */
	VEC(struct code_module) all;
	id_vec unused; /* places in `all` */
	struct table by_identity;
	size_t open_count;
	VEC(struct site) sites;
	id_vec frames;
	struct arena arena;
};

void modules_init(struct modules *modules, const struct resolver_options *options);
void modules_deinit(struct modules *modules);
/* Forgets all sites and what the profile had, and drops the modules that are not recent. The others keep
 * their ids. */
void modules_renew(struct modules *modules);

/* The module for a mapped file. It is opened at once when live, while it can still be had. */
uint32_t modules_file(struct modules *modules, const struct mapping_event *event);
uint32_t modules_add_jit(struct modules *modules, int32_t pid);
/* NULL unless the module is a file that was found. */
struct image *modules_image(struct modules *modules, uint32_t id);
/* Releases the files of a module that nothing maps any more. */
void modules_close(struct modules *modules, struct code_module *module);

uint32_t modules_site(struct modules *modules, uint32_t id, uint64_t address);
/* Makes the mapping's bias final, for which its file may have to be opened. */
void modules_place(struct modules *modules, const struct address_space *space, struct mapping *mapping);
/* The site of an address in one of the mappings of `space`. */
uint32_t modules_site_in(struct modules *modules, const struct address_space *space, struct mapping *mapping,
			 uint64_t address);
/* What the unwinder needs to know of a site. */
struct code modules_code(struct modules *modules, uint32_t site);
