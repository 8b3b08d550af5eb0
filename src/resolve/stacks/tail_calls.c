#include "resolve/stacks/tail_calls.h"

#include "binary/names/demangle.h"

enum { FRAMES_EXAMINED = 6 };

static bool is_same_function(struct binary *binary, uint64_t a, uint64_t b)
{
	struct range extent;
	const struct elf_symbol *first = binary_symbol(binary, a, &extent),
				*second = binary_symbol(binary, b, &extent);
	if (first && second)
		return first == second || str_equal(symbol_base_name(str_from(first->name)),
						    symbol_base_name(str_from(second->name)));
	return binary_function_range(binary, a, &extent.start, &extent.end) && range_holds(&extent, b);
}

/* The site of the function that `caller` called, if that is not the one that `callee` is in; else NO_ID. */
static uint32_t find_missing(struct modules *modules, struct site caller, struct site callee)
{
	const struct cpu *cpu = modules->cpu;
	struct image *image = modules_image(modules, caller.module);
	if (!image || image->machine != cpu->machine)
		return NO_ID;
	struct binary *binary = modules->all.data[caller.module].binary;
	uint64_t after = caller.address + 1, start, end;
	struct calls calls = cpu_calls_before(
		cpu, image_bytes_at(image, after - cpu->longest_call, cpu->longest_call), after);
	if (!calls.direct_length ||
	    (caller.module == callee.module && is_same_function(binary, calls.target, callee.address)))
		return NO_ID;
	bool is_function = binary_function_range(binary, calls.target, &start, &end) &&
			   start == calls.target && !binary_stub_target(binary, calls.target).name;
	return is_function ? modules_site(modules, caller.module, calls.target) : NO_ID;
}

void restore_tail_callers(struct modules *modules, const id_vec *sites, id_vec *out)
{
	out->len = 0;
	for (size_t i = 0; i < sites->len; i++) {
		const struct site *all = modules->sites.data;
		uint32_t missing =
			i && i < FRAMES_EXAMINED && modules->cpu
				? find_missing(modules, all[sites->data[i]], all[sites->data[i - 1]])
				: NO_ID;
		if (missing != NO_ID)
			vec_push(out, missing);
		vec_push(out, sites->data[i]);
	}
}
