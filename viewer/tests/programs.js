// Small programs whose waits and heaps are known, and their recordings.
import { execFileSync } from "node:child_process";
import { cairn, scratch } from "./harness.js";

/** Compiles C text, or a list of such, and records the program with these options. */
export function recordProgram(name, source, ...options) {
  const [program, file] = [scratch(name), scratch(`${name}.cairn`)];
  execFileSync("cc", [
    "-O1",
    "-g",
    "-pthread",
    "-o",
    program,
    ...[source].flat().map((text, i) => scratch(`${name}${i}.c`, text)),
  ]);
  cairn("record", ...options, "-o", file, "--", program);
  return file;
}

const PRELUDE = `#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#define FUNCTION __attribute__((noinline)) void
static void *volatile kept;
static inline void burn(long nanoseconds)
{
	struct timespec start, now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < nanoseconds);
}
`;

/** leak() keeps 10 blocks of 100,000 bytes. Halfway, borrow() holds 8 MiB for a while. */
export const HEAP = `${PRELUDE}
FUNCTION leak(void)
{
	kept = malloc(100000);
	burn(2000000);
}
FUNCTION borrow(void)
{
	void *block = kept = malloc(8 << 20);
	burn(20000000);
	free(block);
}
int main(void)
{
	for (int i = 0; i < 10; i++) {
		leak();
		if (i == 4)
			borrow();
	}
}
`;

const withOwnProcess = (caller) => `${PRELUDE}
static FUNCTION process(void)
{
	burn(30000000);
}
${caller}
`;

/** Two files, each with a static function process(). */
export const NAMESAKES = [
  withOwnProcess("void other(void) { process(); }"),
  withOwnProcess("void other(void); int main(void) { process(); other(); }"),
];

/** Of 20 calls of handle(), one waits in ask() for the answer() of another thread, which takes 0.4 s. */
export const SERVICE = `${PRELUDE}
int questions[2], answers[2];
char byte;
FUNCTION answer(void)
{
	kept = (void *)read(questions[0], &byte, 1);
	usleep(400000);
	kept = (void *)write(answers[1], "!", 1);
}
FUNCTION ask(void)
{
	kept = (void *)write(questions[1], "?", 1);
	kept = (void *)read(answers[0], &byte, 1);
}
FUNCTION handle(int request)
{
	if (request == 7)
		ask();
	burn(100000);
}
static void *serve(void *unused)
{
	pthread_setname_np(pthread_self(), "backend");
	answer();
	return unused;
}
int main(void)
{
	pthread_t thread;
	if (pipe(questions) || pipe(answers) || pthread_create(&thread, NULL, serve, NULL))
		return 1;
	for (int request = 0; request < 20; request++)
		handle(request);
	return pthread_join(thread, NULL);
}
`;
