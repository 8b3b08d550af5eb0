/* Stands in for each file of a FreeBSD system. PREFIX keeps their functions apart. It is never run. */
#define JOIN(a, b) a##_##b
#define EXPAND(a, b) JOIN(a, b)
#define NAME(name) EXPAND(PREFIX, name)

void NAME(leaf)(void);
void NAME(outer)(void);

static inline __attribute__((always_inline)) void NAME(inlined)(void)
{
	__asm__ volatile(".fill 32, 1, 0x90");
}

/* The first 32 bytes are inlined code, and the next 32 its own. */
void NAME(leaf)(void)
{
	NAME(inlined)();
	__asm__ volatile(".fill 32, 1, 0x90");
}

void NAME(outer)(void)
{
	__asm__ volatile(".fill 64, 1, 0x90");
}
