/* Each way in which entries and exits fail to pair up, chosen by the first argument. */
#include <dlfcn.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static jmp_buf target;

static void calm(void)
{
}

static void thrower(void)
{
	longjmp(target, 1);
}

static void skipped(void)
{
	thrower();
}

static void catcher(void)
{
	if (!setjmp(target))
		skipped();
}

static void quitter(void)
{
	exit(0);
}

static void forker(void)
{
	if (fork())
		wait(NULL);
	else
		calm();
}

static void use_plugin(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	((void (*)(void))dlsym(library, "plugin_start"))();
	dlclose(library);
}

int main(int argc, char **argv)
{
	calm();
	if (strcmp(argv[1], "longjmp") == 0)
		catcher();
	else if (strcmp(argv[1], "exit") == 0)
		quitter();
	else if (strcmp(argv[1], "fork") == 0)
		forker();
	for (int i = 2; i < argc; i++)
		use_plugin(argv[i]);
	return 0;
}
