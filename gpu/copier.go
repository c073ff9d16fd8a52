//go:build cuda && cgo && linux && amd64

package gpu

import (
	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/engine/pool"
	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// copier shares copies on the host among threads. One thread alone moves less than the link to a card.
type copier struct {
	pool     *pool.Pool
	to, from driver.Window
	// A copy is cut into jobs of about jobWords.
	jobs, jobWords int
}

func newCopier(threads, jobWords int) *copier {
	c := &copier{jobWords: jobWords}
	c.pool = pool.New(threads, func(_, job int) {
		// Jobs take rows or, where those are few, columns.
		to, from := c.to, c.from
		first, end := job*to.Rows/c.jobs, (job+1)*to.Rows/c.jobs
		if to.Rows < c.jobs {
			low, high := job*to.Width/c.jobs, (job+1)*to.Width/c.jobs
			to, from, first, end = to.Columns(low, high), from.Columns(low, high), 0, to.Rows
		}
		for i := first; i < end; i++ {
			copy(to.Row(i), from.Row(i))
		}
	})
	return c
}

// copyRows copies between the host's sides of two windows.
func (c *copier) copyRows(to, from driver.Window) {
	c.to, c.from, c.jobs = to, from, scalar.CeilDiv(to.Rows*to.Width, c.jobWords)
	c.pool.Run(c.jobs)
	c.to, c.from = driver.Window{}, driver.Window{}
}
