// Allocates known amounts by every function of the family. Each function's name says what it does, and
// tests/e2e/test_heap.py has the figures.
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <new>
#include <sys/mman.h>
#include <unistd.h>

#define CASE extern "C" __attribute__((noinline)) void

// Keeps the compiler from removing an allocation, and its call from becoming a jump.
template <typename Type> static Type *keep(Type *block)
{
	asm volatile("" : "+r"(block) : : "memory");
	return block;
}

struct alignas(256) Aligned {
	char bytes[1024];
};

CASE leak_malloc()
{
	for (int i = 0; i < 100; i++)
		keep(malloc(1000));
}

CASE leak_calloc()
{
	keep(calloc(30, 100));
}

CASE grow_by_realloc()
{
	void *block = keep(malloc(100));
	block = keep(realloc(block, 200));
	keep(reallocarray(block, 40, 100));
}

CASE fail_to_realloc()
{
	static volatile size_t too_much = -4096;
	keep(realloc(keep(malloc(700)), too_much));
}

CASE free_aligned()
{
	void *block = nullptr;
	if (posix_memalign(&block, 64, 1000) == 0)
		free(keep(block));
	free(keep(aligned_alloc(128, 1024)));
	free(keep(memalign(32, 976)));
	free(keep(valloc(1000)));
}

CASE delete_all()
{
	delete keep(new long);
	delete[] keep(new char[992]);
	delete keep(new (std::nothrow) long);
	delete[] keep(new (std::nothrow) char[992]);
	delete keep(new Aligned);
	delete[] keep(new Aligned[2]);
	delete keep(new (std::nothrow) Aligned);
}

CASE leak_new()
{
	keep(new char[5000]);
}

CASE unmap_the_middle()
{
	const size_t part = 1 << 16;
	char *start = keep(
		(char *)mmap(nullptr, 3 * part, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	munmap(start + part, part);
	keep(mmap(nullptr, 1 << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

CASE grow_by_mremap()
{
	void *start =
		keep(mmap(nullptr, 1 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	keep(mremap(start, 1 << 16, 1 << 17, MREMAP_MAYMOVE));
}

// Large enough for any allocator to map it.
CASE make_the_peak()
{
	free(keep(malloc(40 << 20)));
	keep(&errno);
}

// With an argument, it waits for a line first, and survives an operator new that fails.
int main(int argument_count, char **)
{
	if (argument_count > 1) {
		write(STDOUT_FILENO, "\n", 1);
		char line;
		read(STDIN_FILENO, &line, 1);
		try {
			keep(new char[static_cast<size_t>(argument_count) << 60]);
		} catch (const std::bad_alloc &) {
		}
	}
	leak_malloc();
	make_the_peak();
	leak_calloc();
	grow_by_realloc();
	fail_to_realloc();
	free_aligned();
	delete_all();
	leak_new();
	unmap_the_middle();
	grow_by_mremap();
}
