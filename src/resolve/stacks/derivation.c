#include "resolve/stacks/derivation.h"

#include "binary/sources.h"
#include "unwind/sources/binary_code.h"

void derivations_deinit(struct derivations *derivations)
{
	map_deinit(&derivations->checked_calls);
	map_deinit(&derivations->dead_end_ids);
	vec_deinit(&derivations->dead_ends);
}

/* NULL unless the module is a file whose instructions can be read. */
static struct flow_analysis *flow_of(struct code_module *module, bool avoids_frame_pointer)
{
	struct flow_analysis **flow = &module->flows[avoids_frame_pointer];
	const struct image *image = module->binary ? binary_image(module->binary) : NULL;
	const struct cpu *cpu = image && !image->is_debug_only ? cpu_find(image->machine) : NULL;
	if (*flow || !cpu)
		return *flow;
	struct program program = binary_program(cpu, module->binary, true);
	if (avoids_frame_pointer)
		program.table_rule = NULL; /* they have failed */
	return *flow = flow_create(program, avoids_frame_pointer);
}

static struct code_moment moment_of(const struct derivations *derivations, struct code_module *module)
{
	return (struct code_moment){symbolizer_source_state(&module->symbolizer, &jitdump_source),
				    derivations->modules->options.live ? derivations->tid : 0,
				    derivations->time};
}

static struct derivation derive(void *context, struct derivation_request request)
{
	struct derivations *derivations = context;
	struct site *site = &derivations->modules->sites.data[request.site];
	struct code_module *module = &derivations->modules->all.data[site->module];
	if (module->kind == CODE_GENERATED) {
		if (!module->generated)
			module->generated = generated_code_create(request.cpu);
		return (struct derivation){generated_code_rule(module->generated,
							       moment_of(derivations, module), site->address,
							       request.is_in_call),
					   .trusts_frame_pointer = true};
	}
	struct flow_analysis *flow = flow_of(module, request.has_failed_tables);
	if (!flow)
		return (struct derivation){{.kind = RULE_NONE, .obstacle = OBSTACLE_UNREADABLE}, true};
	if (site->rule.obstacle)
		return (struct derivation){{.kind = RULE_NONE, .obstacle = site->rule.obstacle}, false};
	struct rule rule = flow_rule(flow, site->address, request.is_in_call);
	if (rule.kind == RULE_NONE)
		rule = flow_rule_in_runtime(flow, site->address, false, rule);
	site->rule.obstacle = rule.obstacle;
	return (struct derivation){rule, false};
}

static enum call_evidence find_evidence(struct derivations *derivations, const struct site *caller,
					const struct site *callee)
{
	struct code_module *module = &derivations->modules->all.data[caller->module];
	if (module->generated &&
	    generated_code_lacks_call(module->generated, moment_of(derivations, module), caller->address + 1))
		return CALL_IMPOSSIBLE;
	struct flow_analysis *flow = flow_of(module, false);
	return flow ? flow_check_call(flow, caller->address + 1,
				      caller->module == callee->module ? callee->address : 0)
		    : CALL_POSSIBLE;
}

enum call_evidence derivations_check_call(struct derivations *derivations, uint32_t caller, uint32_t callee)
{
	const struct site *sites = derivations->modules->sites.data;
	uint32_t *evidence = map_slot(&derivations->checked_calls, id_pair(caller, callee));
	if (*evidence == NO_ID)
		*evidence = find_evidence(derivations, &sites[caller], &sites[callee]);
	return *evidence;
}

static enum call_evidence check_call(void *context, uint32_t caller, uint32_t callee)
{
	return derivations_check_call(context, caller, callee);
}

struct analyst derivations_analyst(struct derivations *derivations)
{
	return (struct analyst){derivations, derive, check_call};
}

void derivations_count_dead_end(struct derivations *derivations, uint32_t site, enum obstacle obstacle)
{
	uint32_t id = map_number(&derivations->dead_end_ids, site);
	if (id == derivations->dead_ends.len)
		vec_push(&derivations->dead_ends, (struct dead_end){site, obstacle, 0});
	derivations->dead_ends.data[id].stacks++;
}
