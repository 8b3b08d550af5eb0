#include "formats/pmcstat/pmcstat.h"

const struct format pmcstat_format = {
	.name = "pmcstat",
	.description = "the call graph of FreeBSD's pmcstat -G",
	.depth_limit = LIMITED_BY_HWPMC_OR_PMCSTAT,
	.sniff = pmcstat_sniff,
	.read = pmcstat_read,
	.writes_all_metrics = true,
	.write = pmcstat_write,
};
