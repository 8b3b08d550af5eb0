// Three lambdas in one function, and two overloads. With an argument, the first lambda does not run.
#include "burn.h"

template <typename Work> [[gnu::always_inline]] inline void call(Work work)
{
	work();
}

[[gnu::noinline]] static void overloaded(int)
{
	BURN_MS(20);
}

[[gnu::noinline]] static void overloaded(const char *)
{
	BURN_MS(25);
}

int main(int argc, char **)
{
	if (argc == 1)
		call([] { BURN_MS(20); });
	call([] { BURN_MS(120); });
	call([] { BURN_MS(40); });
	overloaded(1);
	overloaded("");
}
