// For a C program to load, so that it alone brings the C++ library in.
#include <new>

static char *volatile kept;

extern "C" void leak_in_plugin()
{
	static volatile unsigned long too_much = 1UL << 62;
	try {
		kept = new char[too_much];
	} catch (const std::bad_alloc &) {
		kept = new char[6000];
	}
}
