/* host LIBRARY...: loads, runs and unloads each, under its name as the thread's, and prints where it lay. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);
		void (*run)(double) = (void (*)(double))dlsym(library, "run");
		printf("%lx\n", (unsigned long)run >> 12);
		prctl(PR_SET_NAME, strrchr(argv[i], '/') + 1);
		run(0.03);
		prctl(PR_SET_NAME, "between");
		dlclose(library);
	}
	return 0;
}
