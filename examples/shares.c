/* shares ROUNDS: a known call tree in which b() and e() are inlined.
 *
 *   a -> b -> c  50%      total: a 100%, b 80%, e 20%
 *   a -> b -> d  30%      fractal, under b: c 62.5%, d 37.5%
 *   a -> e -> f  20%
 */
#include <stdlib.h>

#define INLINE static inline __attribute__((always_inline))
#define LEAF(name, units)                                                          \
	__attribute__((noinline, aligned(64))) unsigned long name(unsigned long x) \
	{                                                                          \
		for (int i = 0; i < units * 10007; i++)                            \
			x = x * x + 1;                                             \
		return x;                                                          \
	}

LEAF(c, 5)
LEAF(d, 3)
LEAF(f, 2)

INLINE unsigned long b(unsigned long x)
{
	return d(c(x)) + 1;
}
INLINE unsigned long e(unsigned long x)
{
	return f(x) + 1;
}
__attribute__((noinline)) unsigned long a(unsigned long x)
{
	return e(b(x));
}

int main(int argc, char **argv)
{
	volatile unsigned long x = 1;
	for (long rounds = argc > 1 ? atol(argv[1]) : 15000; rounds > 0; rounds--)
		x = a(x);
	return 0;
}
