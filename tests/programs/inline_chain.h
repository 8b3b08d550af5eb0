#define INLINED static inline __attribute__((always_inline))

static __attribute__((noinline)) void print_caller(void)
{
	printf("%p\n", (char *)__builtin_return_address(0) - 1);
}

INLINED void inner(void)
{
	print_caller(); /* in inner */
	__asm__ volatile("");
}
