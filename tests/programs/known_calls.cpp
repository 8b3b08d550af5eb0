// Calls whose number and length are known, in each way that a call can nest or end. The argument picks a
// scene. A function whose name starts with "timed" lasts NAP_US, and prints what the program's own clock says
// of it.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <stdexcept>
#include <thread>
#include <ucontext.h>
#include <unistd.h>
#include <vector>

#include <sys/wait.h>

#define PROBED extern "C" __attribute__((noipa))

enum { NAP_US = 10000, ROUNDS = 5 };
static volatile int sink;

static long long now()
{
	timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

// Each round is followed by a nap, which a call that is ended late would include.
template <typename Call> static void rounds(Call call)
{
	for (int i = 0; i < ROUNDS; i++) {
		long long start = now();
		call();
		printf("%lld\n", now() - start);
		usleep(NAP_US);
	}
}

PROBED void leaf()
{
	sink = 1;
}

PROBED void between()
{
	leaf();
	sink = 2;
}

PROBED void descend(int depth)
{
	if (depth > 1)
		descend(depth - 1);
	else
		between();
	sink = depth;
}

static void recursion(int rounds)
{
	std::vector<std::thread> threads;
	for (int i = 0; i < 4; i++)
		threads.emplace_back([rounds] {
			for (int round = 0; round < rounds; round++)
				descend(100);
		});
	for (auto &thread : threads)
		thread.join();
}

PROBED void timed_plain()
{
	usleep(NAP_US);
	sink = 1;
}

PROBED int timed_tail_to_library()
{
	return usleep(NAP_US);
}

PROBED int timed_tail_to_probed()
{
	sink = 3;
	return timed_tail_to_library();
}

static int (*volatile napper)(useconds_t) = usleep;

PROBED int timed_tail_by_pointer()
{
	return napper(NAP_US);
}

PROBED void timed_throw()
{
	usleep(NAP_US);
	throw std::runtime_error("on purpose");
}

PROBED void timed_throw_outer()
{
	timed_throw();
	sink = 1;
}

// The C++ library throws it.
PROBED void timed_out_of_range()
{
	usleep(NAP_US);
	sink = std::vector<int>().at(sink);
}

// Its caller's destructor runs between the throw and the catch, and is no part of the call.
static void unwound(void (*call)())
{
	struct Guard {
		long long start = now();
		~Guard()
		{
			printf("%lld\n", now() - start);
			usleep(NAP_US);
		}
	};
	for (int i = 0; i < ROUNDS; i++) {
		try {
			Guard guard;
			call();
		} catch (const std::exception &) {
		}
	}
}

static jmp_buf escape;

PROBED void timed_longjmp()
{
	usleep(NAP_US);
	longjmp(escape, 1);
}

PROBED void timed_longjmp_outer()
{
	timed_longjmp();
	sink = 1;
}

__attribute__((cold, noipa)) static void rarely()
{
	usleep(NAP_US);
}

PROBED int timed_cold(int unusual)
{
	if (unusual) {
		rarely();
		return sink * 7;
	}
	return 0;
}

PROBED void timed_handler(int)
{
	usleep(NAP_US);
	sink = 1;
}

PROBED void timed_raise()
{
	raise(SIGUSR1);
	sink = 1;
}

// The handler's stack lies above the frames of the calls that it interrupts.
static void signals()
{
	char stack[1 << 16];
	stack_t alternate = {stack, 0, sizeof stack};
	sigaltstack(&alternate, nullptr);
	struct sigaction action = {};
	action.sa_handler = timed_handler;
	action.sa_flags = SA_ONSTACK;
	sigaction(SIGUSR1, &action, nullptr);
	rounds(timed_raise);
}

static ucontext_t scheduler, fibers[2];

PROBED void yield(int fiber)
{
	swapcontext(&fibers[fiber], &scheduler);
	sink = 1;
}

static void run_fiber(int fiber)
{
	for (int i = 0; i < ROUNDS; i++)
		yield(fiber);
}

static void two_fibers()
{
	static char stacks[2][1 << 16];
	for (int i = 0; i < 2; i++) {
		getcontext(&fibers[i]);
		fibers[i].uc_stack = {stacks[i], 0, sizeof stacks[i]};
		fibers[i].uc_link = &scheduler;
		makecontext(&fibers[i], (void (*)())run_fiber, 1, i);
	}
	for (int i = 0; i < 2 * (ROUNDS + 1); i++)
		swapcontext(&scheduler, &fibers[i % 2]);
}

// Its loop starts at its first instruction.
PROBED void count_down(volatile int *left)
{
	while (--*left)
		continue;
}

static void children()
{
	for (int i = 0; i < ROUNDS; i++) {
		if (!fork()) {
			leaf();
			_exit(0);
		}
		wait(nullptr);
	}
}

static inline __attribute__((always_inline)) void always_inlined()
{
	sink = sink * 3 + 1;
}

int main(int, char **arguments)
{
	auto is = [&](const char *scene) { return strcmp(arguments[1], scene) == 0; };
	always_inlined();
	if (is("recursion"))
		recursion(atoi(arguments[2]));
	if (is("plain"))
		rounds(timed_plain);
	if (is("tail"))
		rounds([] { timed_tail_to_probed(); });
	if (is("pointer"))
		rounds([] { timed_tail_by_pointer(); });
	if (is("cold"))
		rounds([] { timed_cold(1); });
	if (is("throw"))
		rounds([] {
			try {
				timed_throw_outer();
			} catch (const std::exception &) {
			}
		});
	if (is("destructor"))
		unwound(timed_throw_outer);
	if (is("library-throw"))
		unwound(timed_out_of_range);
	if (is("longjmp"))
		rounds([] {
			if (!setjmp(escape))
				timed_longjmp_outer();
		});
	if (is("signal"))
		signals();
	if (is("fibers"))
		two_fibers();
	if (is("children"))
		children();
	for (volatile int left; is("loop") && sink < 1 + ROUNDS; sink = sink + 1)
		left = 10, count_down(&left);
	for (int i = 0; is("often") && i < atoi(arguments[2]); i++)
		leaf();
	for (char byte; is("on-demand") && read(0, &byte, 1) == 1; sink = (int)write(1, &byte, 1))
		between();
}
