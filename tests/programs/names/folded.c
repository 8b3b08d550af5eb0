/* Two functions with the same code, of which only one runs. */
static volatile unsigned long sink;

__attribute__((noinline)) void rare(long count)
{
	for (long i = 0; i < count; i++)
		sink = sink * 3 + 1;
}

__attribute__((noinline)) void really_hot(long count)
{
	for (long i = 0; i < count; i++)
		sink = sink * 3 + 1;
}

int main(int argc, char **argv)
{
	(void)argv;
	if (argc > 1)
		rare(argc);
	really_hot(argc);
	return (int)(sink & 0);
}
