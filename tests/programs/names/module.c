/* Stands in for a kernel module: code at the start of .text, and in a section that the kernel places
 * elsewhere. */
volatile int sink;

static inline __attribute__((always_inline)) void helper(int value)
{
	sink = value;
}

void module_work(int value)
{
	helper(value);
}

__attribute__((section(".init.text"))) void module_start(int value)
{
	helper(value);
}
