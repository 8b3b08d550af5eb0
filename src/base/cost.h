/* Sums of 64-bit weights. They have 128 bits, so that no profile can overflow one. */
#pragma once

typedef __int128 cost_t;

struct cost_text {
	char digits[48];
};

/* The exact decimal of cost / 10^decimals, without trailing zeros: cost_text(1500, 3).digits is "1.5". */
struct cost_text cost_text(cost_t cost, unsigned decimals);

/* 0 when `whole` is 0. */
static inline double cost_percent(cost_t part, cost_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static inline cost_t cost_abs(cost_t cost)
{
	return cost < 0 ? -cost : cost;
}
