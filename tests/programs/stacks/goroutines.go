// A goroutine that spends its time in a leaf without a frame, below an inlined call; then the collector.
package main

import "runtime"

type node struct{ next *node }

var (
	sink int
	list *node
)

//go:noinline
func leaf(x int) int {
	for i := 0; i < 100000; i++ {
		x = x*x + 1
	}
	return x
}

func inlined(x int) int { return leaf(x) + 1 }

//go:noinline
func descend(depth int) {
	if depth > 1 {
		descend(depth - 1)
		return
	}
	for i := 0; i < 1500; i++ {
		sink = inlined(sink)
	}
}

func worker(done chan bool) {
	descend(50)
	done <- true
}

func main() {
	done := make(chan bool)
	go worker(done)
	<-done
	for i := 0; i < 1000000; i++ {
		list = &node{list}
	}
	for i := 0; i < 5; i++ {
		runtime.GC()
	}
}
