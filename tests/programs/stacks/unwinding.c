/* Runs code that is hard to unwind, one scene after another, each under its own thread name. */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "spin.h"

#define SECONDS 0.05
#define OTHER_STACK_BYTES (256 << 10)

static volatile long sink, alloca_bytes = 100;
static const char *volatile scene;
static volatile int stays;

/* Samples count for the scene only while this runs, so none of its setting up does. */
#define IN_SCENE(...)                          \
	do {                                   \
		prctl(PR_SET_NAME, scene);     \
		__VA_ARGS__;                   \
		prctl(PR_SET_NAME, "between"); \
		if (stays)                     \
			raise(SIGSTOP);        \
	} while (0)

FRAME void spin(void)
{
	IN_SCENE(SPIN(SECONDS));
}

FRAME void through_plt(void)
{
	IN_SCENE(FOR_SECONDS(SECONDS, 50000) sink = labs(round_));
}

FRAME void in_vdso(void)
{
	struct timespec now;
	IN_SCENE(FOR_SECONDS(SECONDS, 5000) clock_gettime(CLOCK_MONOTONIC_COARSE, &now));
}

FRAME void in_vfork(void)
{
	IN_SCENE(FOR_SECONDS(SECONDS, 1) if (vfork()) wait(NULL); else _exit(0));
}

/* Nothing but a prologue and an epilogue. */
FRAME void pushes(void)
{
#ifdef __aarch64__
	__asm__ volatile("" ::: "x19", "x20", "x21", "x27", "x28", "x30");
#else
	__asm__ volatile("" ::: "rbx", "rbp", "r12", "r13", "r14", "r15");
#endif
}

/* Its own frame is found through %rbp, which the function that it calls saves and restores. */
FRAME void in_prologue(void)
{
	*(volatile char *)alloca(alloca_bytes) = 0;
	IN_SCENE(FOR_SECONDS(SECONDS, 50000) pushes());
}

FRAME void handler(int number)
{
	spin();
	sink += number;
}

FRAME void interrupted(int flags)
{
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
	raise(SIGUSR1);
	AFTER_CALL();
}

FRAME void in_signal(void)
{
	interrupted(0);
	AFTER_CALL();
}

FRAME void on_altstack(void)
{
	static char stack[OTHER_STACK_BYTES];
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
	interrupted(SA_ONSTACK);
	AFTER_CALL();
}

FRAME void realigned(void)
{
	_Alignas(256) volatile char aligned[256];
	volatile char *sized = alloca(alloca_bytes);
	aligned[0] = sized[0] = 1;
	spin();
	sink += aligned[0] + sized[0];
}

FRAME void untouched(void)
{
	volatile char buffer[300 << 10];
	buffer[0] = 1;
	spin();
	sink += buffer[0];
}

FRAME void untouched_leaf(void)
{
	volatile char buffer[600 << 10];
	buffer[0] = 1;
	IN_SCENE(SPIN(SECONDS));
	sink += buffer[0];
}

FRAME void fiber_entry(void)
{
	spin();
	AFTER_CALL();
}

FRAME void in_fiber(void)
{
	static ucontext_t fiber, back;
	/* A small part of a large mapping. */
	char *heap = malloc(64 * OTHER_STACK_BYTES);
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){.ss_sp = heap, .ss_size = OTHER_STACK_BYTES};
	fiber.uc_link = &back;
	makecontext(&fiber, fiber_entry, 0);
	swapcontext(&back, &fiber);
	free(heap);
}

FRAME void *thread_entry(void *unused)
{
	spin();
	AFTER_CALL();
	return unused;
}

FRAME void in_thread(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, thread_entry, NULL);
	pthread_join(thread, NULL);
}

/* Two functions without unwind rules, between two that have them. One keeps a frame pointer. */
void with_pointer(void), without_rules(void);
#define ASSEMBLY(name, body) \
	".globl " #name "\n.type " #name ",@function\n" #name ":\n" body "\n.size " #name ",.-" #name "\n"
#ifdef __aarch64__
#define WITH_POINTER "stp x29, x30, [sp, #-48]!; mov x29, sp; bl spin; ldp x29, x30, [sp], #48; ret"
#define WITHOUT_RULES "stp x30, x29, [sp, #-16]!; mov x29, #0; bl spin; ldp x30, x29, [sp], #16; ret"
#else
#define WITH_POINTER "push %rbp; mov %rsp,%rbp; sub $32,%rsp; call spin; leave; ret"
#define WITHOUT_RULES "push %rbp; xor %ebp,%ebp; call spin; pop %rbp; ret"
#endif
__asm__(".text\n" ASSEMBLY(rules_before, ".cfi_startproc; ret; .cfi_endproc")
		ASSEMBLY(with_pointer, WITH_POINTER) ASSEMBLY(without_rules, WITHOUT_RULES)
			ASSEMBLY(rules_after, ".cfi_startproc; ret; .cfi_endproc"));

/* The linker is told to put this section in a segment of its own. */
__attribute__((section(".far"))) FRAME void far_segment(void)
{
	spin();
	AFTER_CALL();
}

#define RUN(function) (scene = #function, function())

/* For stacks that may have to be joined from the live process: a child runs the scene, and stops in it. */
#define RUN_AND_STAY(function)                             \
	do {                                               \
		pid_t child = children[stayed++] = fork(); \
		if (!child) {                              \
			stays = 1;                         \
			prctl(PR_SET_PDEATHSIG, SIGKILL);  \
			RUN(function);                     \
		}                                          \
		waitpid(child, NULL, WUNTRACED);           \
	} while (0)

int main(void)
{
	pid_t children[3];
	size_t stayed = 0;
	RUN_AND_STAY(on_altstack);
	RUN_AND_STAY(untouched);
	RUN_AND_STAY(untouched_leaf);
	RUN(through_plt);
	RUN(in_vdso);
	RUN(in_vfork);
	RUN(in_prologue);
	RUN(in_signal);
	RUN(realigned);
	RUN(in_fiber);
	RUN(in_thread);
	RUN(with_pointer);
	RUN(without_rules);
	RUN(far_segment);
	for (size_t i = 0; i < stayed; i++) {
		kill(children[i], SIGKILL);
		waitpid(children[i], NULL, 0);
	}
	return 0;
}
