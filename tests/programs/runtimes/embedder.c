/* A program with Python in it, which calls back into the program. Link it with -rdynamic. */
#include <time.h>

void Py_Initialize(void);
int PyRun_SimpleString(const char *source);

void host_work(void)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
		for (volatile int i = 0; i < 100000; i++)
			;
}

int main(void)
{
	Py_Initialize();
	return PyRun_SimpleString("import ctypes\n"
				  "def plugin():\n"
				  "    ctypes.CDLL(None).host_work()\n"
				  "plugin()\n") != 0;
}
