#include "formats/gperftools/cpu.h"
#include "formats/gperftools/heap.h"

static enum fit sniff_gperftools(struct str head)
{
	return gperftools_is_cpu(head) || heap_text_starts(head, GPERFTOOLS_HEAP_START) ? FIT_CERTAIN
											: FIT_NONE;
}

static struct error *read_gperftools(const struct source *source, struct builder *builder)
{
	bool is_cpu = gperftools_is_cpu(input_peek(source->input, SNIFF_BYTES));
	return (is_cpu ? gperftools_read_cpu : heap_text_read)(source, builder);
}

static enum fit sniff_jemalloc(struct str head)
{
	return heap_text_starts(head, JEMALLOC_START) ? FIT_CERTAIN : FIT_NONE;
}

const struct format gperftools_format = {
	.name = "gperftools",
	.description = "gperftools' CPU, heap and growth profiles",
	.sniff = sniff_gperftools,
	.read = read_gperftools,
};

const struct format jemalloc_format = {
	.name = "jemalloc",
	.description = "jemalloc's heap profiles",
	.sniff = sniff_jemalloc,
	.read = heap_text_read,
};
