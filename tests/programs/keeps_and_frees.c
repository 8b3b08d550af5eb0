/* For other tools' profilers: keep() holds 30 MB, churn() frees all that it takes, and spin() burns CPU time.
 */
#include <stdlib.h>
#include <time.h>

static void *volatile last;

__attribute__((noinline)) static void keep(void)
{
	for (int i = 0; i < 3000; i++)
		last = malloc(10000);
}

__attribute__((noinline)) static void churn(void)
{
	for (int i = 0; i < 20000; i++) {
		last = malloc(3000);
		free(last);
	}
}

__attribute__((noinline)) static void spin(void)
{
	while (clock() < CLOCKS_PER_SEC / 5)
		for (volatile int i = 0; i < 1000000; i++)
			continue;
}

int main(void)
{
	keep();
	churn();
	spin();
	return 0;
}
