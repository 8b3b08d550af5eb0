// Spins in a call that is inlined.
package main

import "time"

var sum uint64

func inner(i uint64) uint64 {
	return (i*i ^ i>>3) % 7919 * (i | 5) % 104729
}

//go:noinline
func outer() {
	for i := uint64(0); i < 100000; i++ {
		sum += inner(i + sum)
	}
}

func main() {
	for start := time.Now(); time.Since(start) < 400*time.Millisecond; {
		outer()
	}
}
