// Package crew shares numbered jobs among standing goroutines, with no allocation for each batch.
package crew

import (
	"sync"
	"sync/atomic"
)

// Crew runs one function on batches of jobs. The goroutine that calls Run is worker 0.
type Crew struct {
	work    func(worker, job int)
	helpers []chan struct{}
	jobs    int
	next    atomic.Int64
	busy    sync.WaitGroup
}

// New starts workers−1 goroutines, which last until Close.
func New(workers int, work func(worker, job int)) *Crew {
	c := &Crew{work: work}
	for worker := 1; worker < workers; worker++ {
		wake := make(chan struct{}, 1)
		c.helpers = append(c.helpers, wake)
		go func() {
			for range wake {
				c.drain(worker)
				c.busy.Done()
			}
		}()
	}
	return c
}

// Run does jobs 0 to jobs−1, each on whichever worker is free, and returns when all are done.
func (c *Crew) Run(jobs int) {
	c.jobs = jobs
	c.next.Store(0)
	for _, wake := range c.helpers[:min(len(c.helpers), max(jobs-1, 0))] {
		c.busy.Add(1)
		wake <- struct{}{}
	}
	c.drain(0)
	c.busy.Wait()
}

func (c *Crew) drain(worker int) {
	for {
		job := int(c.next.Add(1)) - 1
		if job >= c.jobs {
			return
		}
		c.work(worker, job)
	}
}

// Close ends the goroutines.
func (c *Crew) Close() {
	for _, wake := range c.helpers {
		close(wake)
	}
	c.helpers = nil
}
