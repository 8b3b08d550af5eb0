// Goroutines that leave their own stacks: to allocate, to grow them, to read the clock, and for C.
package main

/*
extern void callback(void);

__attribute__((noinline)) static void spin_in_c(void)
{
	for (int i = 0; i < 100000; i++)
		__asm__ volatile("");
}

__attribute__((noinline)) static void calls_back(void)
{
	callback();
	__asm__ volatile("");
}
*/
import "C"

import (
	"syscall"
	"time"
)

var (
	sink   int
	buffer []byte
)

//go:noinline
func descend(depth int) int {
	var pad [32]int
	if depth > 0 {
		pad[depth%32] = descend(depth - 1)
	}
	return pad[3]
}

//go:noinline
func allocate() { buffer = make([]byte, 40000) }

//go:noinline
func grow() {
	done := make(chan int)
	go func() { done <- descend(300) }()
	sink += <-done
}

//go:noinline
func readClock() { sink += time.Now().Nanosecond() }

//go:noinline
func callC() { C.spin_in_c() }

//go:noinline
func callThroughC() { C.calls_back() }

//export callback
func callback() {
	for i := 0; i < 100; i++ {
		sink += descend(100)
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func main() {
	for _, work := range []func(){allocate, grow, readClock, callC, callThroughC} {
		for end := cpuTime() + 150*time.Millisecond; cpuTime() < end; {
			for i := 0; i < 100; i++ {
				work()
			}
		}
	}
}
