/* Maps and unmaps executable pages, as a JIT compiler does. Prints its CPU seconds. */
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

enum { MAPPINGS = 200000, SIZE = 4096 };

int main(void)
{
	for (int i = 0; i < MAPPINGS; i++)
		munmap(mmap(NULL, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			    0),
		       SIZE);
	printf("%f\n", (double)clock() / CLOCKS_PER_SEC);
	return 0;
}
