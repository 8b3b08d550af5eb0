// Goroutines that recurse deep enough for their stacks to grow and move, and sleep so that they change threads.
package main

import (
	"sync"
	"time"
)

//go:noinline
func descend(depth int) int {
	var room [64]int
	room[depth%64] = depth
	if depth == 1 {
		time.Sleep(10 * time.Millisecond)
		return 0
	}
	return descend(depth-1) + room[depth*7%64]
}

func main() {
	var done sync.WaitGroup
	for i := 0; i < 8; i++ {
		done.Add(1)
		go func() {
			descend(100)
			done.Done()
		}()
	}
	done.Wait()
}
