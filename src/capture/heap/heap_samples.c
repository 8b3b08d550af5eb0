#include "capture/heap/heap_samples.h"

#include "base/clock.h"
#include "capture/heap/library.h"
#include "profile/heap.h"

#define SHORT_LIFE_NS (10 * NS_PER_MS)

static uint32_t add_metric(struct builder *builder, const char *name, const char *unit, unsigned traits)
{
	return builder_metric_traits(builder,
				     builder_metric(builder, str_from(name), str_from(unit), METRIC_SAMPLED),
				     METRIC_DRAWN | traits);
}

void heap_samples_init(struct heap_samples *samples, struct builder *builder, struct resolver *resolver)
{
	static const char *const lifetimes[LIFETIME_COUNT] = {"short", "long", "leaked", "unknown"};
	*samples = (struct heap_samples){.builder = builder, .resolver = resolver};
	samples->alloc_bytes = add_metric(builder, METRIC_ALLOC_BYTES, UNIT_BYTES, 0);
	samples->alloc_count = add_metric(builder, METRIC_ALLOC_COUNT, UNIT_ALLOCATIONS, METRIC_DERIVED);
	samples->live_bytes =
		add_metric(builder, METRIC_LIVE_BYTES, UNIT_BYTES, METRIC_DERIVED | METRIC_LEVEL);
	samples->peak_bytes =
		add_metric(builder, METRIC_PEAK_BYTES, UNIT_BYTES, METRIC_DERIVED | METRIC_LEVEL);
	builder->profile->preferred_metric = builder_string(builder, STR(METRIC_ALLOC_BYTES));
	samples->size_name = builder_string(builder, STR(LABEL_SIZE));
	samples->size_unit = builder_string(builder, STR(UNIT_BYTES));
	samples->lifetime_name = builder_string(builder, STR(LABEL_LIFETIME));
	for (size_t i = 0; i < LIFETIME_COUNT; i++)
		samples->lifetimes[i] = builder_string(builder, str_from(lifetimes[i]));
}

void heap_samples_deinit(struct heap_samples *samples)
{
	vec_deinit(&samples->verdicts);
}

/* The layers that languages put over malloc(), which only pass a request on. These are the starts of names.
 */
// clang-format off
static const char *const allocator_layers[] = {
	"operator new",
	/* libstdc++ and libc++ */
	"std::allocator<", "std::allocator_traits<", "std::__new_allocator<", "__gnu_cxx::new_allocator<",
	"std::__1::allocator<", "std::__1::allocator_traits<", "std::__1::__allocate_at_least<",
	"std::__1::__libcpp_allocate", "std::__1::__libcpp_operator_new",
	/* Rust */
	"__rust_alloc", "__rust_realloc", "__rustc::", "__rdl_", "__rg_", "alloc::alloc::", "<alloc::alloc::",
	"alloc::raw_vec::", "<alloc::raw_vec::", "<std::alloc::System as ", "std::sys::alloc::",
	"std::sys::unix::alloc::", "std::sys::pal::unix::alloc::",
	/* CPython */
	"PyMem_", "_PyMem_", "PyObject_Malloc", "PyObject_Calloc", "PyObject_Realloc", "_PyObject_Malloc",
	"_PyObject_Calloc", "_PyObject_Realloc",
};
// clang-format on

static bool is_allocator_name(struct str name)
{
	for (size_t i = 0; i < ARRAY_LEN(allocator_layers); i++)
		if (str_starts_with(name, str_from(allocator_layers[i])))
			return true;
	/* The dynamic loader has inline functions of these names. */
	return str_equal(name, STR("malloc")) || str_equal(name, STR("calloc")) ||
	       str_equal(name, STR("realloc"));
}

static bool is_allocator_frame(struct heap_samples *samples, uint32_t frame)
{
	enum { UNKNOWN, ALLOCATOR, OTHER };
	const struct profile *profile = samples->builder->profile;
	uint32_t id = profile->frames.data[frame].function;
	vec_resize(&samples->verdicts, profile->functions.len, UNKNOWN);
	if (samples->verdicts.data[id] == UNKNOWN) {
		const struct function *function = &profile->functions.data[id];
		bool is_ours = str_starts_with(str_from(profile_module_name(profile, function->module)),
					       STR(HEAP_LIBRARY_PREFIX));
		samples->verdicts.data[id] =
			is_ours || is_allocator_name(profile_str(profile, function->name)) ? ALLOCATOR
											   : OTHER;
	}
	return samples->verdicts.data[id] == ALLOCATOR;
}

static enum lifetime lifetime_of(const struct ended_block *ended)
{
	if (ended->fate != FATE_FREED)
		return ended->fate == FATE_LEAKED ? LIFETIME_LEAKED : LIFETIME_UNKNOWN;
	return ended->end - ended->block.start < SHORT_LIFE_NS ? LIFETIME_SHORT : LIFETIME_LONG;
}

/* Without its metric and weight. Its stack ends in the function that asked. */
static struct sample sample_of(struct heap_samples *samples, const struct ended_block *ended)
{
	const struct heap_block *block = &ended->block;
	struct stack_place place = resolver_name_stack(samples->resolver, block->stack, block->start);
	const struct stack *stacks = samples->builder->profile->stacks.data;
	while (place.stack != EMPTY_STACK && is_allocator_frame(samples, stacks[place.stack].frame))
		place.stack = stacks[place.stack].parent;
	struct label labels[] = {label_number(samples->size_name, (int64_t)block->size),
				 label_text(samples->lifetime_name, samples->lifetimes[lifetime_of(ended)])};
	labels[0].text = samples->size_unit;
	return (struct sample){.time = block->start,
			       .stack = place.stack,
			       .thread = place.thread,
			       .labels = builder_labels(samples->builder, labels, ARRAY_LEN(labels)),
			       .cpu = NO_CPU,
			       .end = block->stack.end,
			       .count = 1};
}

static void add_as(struct heap_samples *samples, struct sample sample, uint32_t metric, int64_t weight)
{
	sample.metric = metric;
	sample.weight = weight;
	if (weight)
		builder_add_sample(samples->builder, sample);
}

void heap_samples_add_ended(struct heap_samples *samples, ended_vec *blocks)
{
	vec_foreach (ended, blocks) {
		struct sample sample = sample_of(samples, ended);
		add_as(samples, sample, samples->alloc_bytes, ended->block.bytes);
		add_as(samples, sample, samples->alloc_count, ended->block.count);
		if (ended->fate == FATE_LEAKED)
			add_as(samples, sample, samples->live_bytes, ended->block.bytes);
		else if (ended->block.bytes)
			vec_push(&samples->builder->profile->freed_blocks,
				 (struct freed_block){.start = sample.time,
						      .end = ended->end,
						      .bytes = ended->block.bytes,
						      .stack = sample.stack,
						      .thread = sample.thread,
						      .labels = sample.labels,
						      .stack_end = sample.end});
	}
	blocks->len = 0;
}

void heap_samples_add_peak(struct heap_samples *samples, ended_vec *blocks)
{
	vec_foreach (ended, blocks)
		add_as(samples, sample_of(samples, ended), samples->peak_bytes, ended->block.bytes);
	blocks->len = 0;
}
