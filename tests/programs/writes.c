/* Writes 10 bytes 400 times, 1,000 bytes 300 times and 4,096 bytes 200 times, each size from its own
 * function. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline, noclone))

static char bytes[4096] = "a secret";

NOINLINE void put(int fd, size_t size)
{
	if (write(fd, bytes, size) < 0)
		exit(EXIT_FAILURE);
}

NOINLINE int write_small(int fd)
{
	put(fd, 10);
	return 1;
}

NOINLINE int write_large(int fd, size_t size)
{
	put(fd, size);
	return 1;
}

int main(void)
{
	int fd = open("/dev/null", O_WRONLY), writes = 0;
	for (int i = 0; i < 400; i++) {
		writes += write_small(fd);
		writes += i < 300 ? write_large(fd, 1000) : 0;
		writes += i < 200 ? write_large(fd, 4096) : 0;
	}
	return writes == 900 ? EXIT_SUCCESS : EXIT_FAILURE;
}
