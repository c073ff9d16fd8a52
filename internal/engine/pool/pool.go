// Package pool is a worker pool: it shares numbered jobs among standing goroutines, and allocates nothing
// for a batch of them.
package pool

import (
	"sync"
	"sync/atomic"
)

// Pool runs one function on batches of jobs, one batch at a time. The goroutine that calls Wait is worker 0.
type Pool struct {
	work    func(worker, job int)
	helpers []chan struct{}
	jobs    int
	next    atomic.Int64
	// busy counts the helpers that are at work, and alive those that have not ended.
	busy, alive sync.WaitGroup
}

// New starts workers−1 goroutines, which last until Close.
func New(workers int, work func(worker, job int)) *Pool {
	p := &Pool{work: work}
	for worker := 1; worker < workers; worker++ {
		wake := make(chan struct{}, 1)
		p.helpers = append(p.helpers, wake)
		p.alive.Go(func() {
			for range wake {
				p.drain(worker)
				p.busy.Done()
			}
		})
	}
	return p
}

// Run does jobs 0 to jobs−1, each on whichever worker is free, and returns when all are done.
func (p *Pool) Run(jobs int) {
	p.Start(jobs, jobs-1)
	p.Wait()
}

// Start hands jobs 0 to jobs−1 to at most the given number of goroutines, and returns at once.
func (p *Pool) Start(jobs, helpers int) {
	p.jobs = jobs
	p.next.Store(0)
	for _, wake := range p.helpers[:min(len(p.helpers), max(helpers, 0))] {
		p.busy.Add(1)
		wake <- struct{}{}
	}
}

// Wait does the jobs that no goroutine has taken since Start, and returns when all are done.
func (p *Pool) Wait() {
	p.drain(0)
	p.busy.Wait()
}

func (p *Pool) drain(worker int) {
	for {
		job := int(p.next.Add(1)) - 1
		if job >= p.jobs {
			return
		}
		p.work(worker, job)
	}
}

// Close ends the goroutines, and waits for that.
func (p *Pool) Close() {
	for _, wake := range p.helpers {
		close(wake)
	}
	p.helpers = nil
	p.alive.Wait()
}
