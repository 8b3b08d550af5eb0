/* Causes exactly PAGES page faults in touch(), over about half a second. */
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 1000, PAGES_PER_PAUSE = 4, PAUSE_US = 2000 };

__attribute__((noinline)) static void touch(volatile char *page)
{
	*page = 1;
}

int main(void)
{
	size_t size = (size_t)getpagesize();
	char *pages = mmap(NULL, PAGES * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(pages, PAGES * size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < PAGES; i++) {
		touch(pages + i * size);
		if (i % PAGES_PER_PAUSE == 0)
			usleep(PAUSE_US);
	}
	return 0;
}
