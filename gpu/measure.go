//go:build cuda && cgo && linux && amd64

package gpu

import (
	"errors"
	"time"

	"github.com/rffbank/rffbank/gpu/internal/driver"
)

// These follow kernels/ceilings.cuh.
const (
	ceilingThreads       = 256
	multiplyAddsPerRound = 256
	wordsPerCopyBlock    = 16 * ceilingThreads
)

// gauge times work on one card. Its methods run in the card's context.
type gauge struct {
	card
	module      driver.Module
	stream      driver.Stream
	start, stop driver.Event
	// from and to have the given number of words each.
	from, to driver.Pointer
	words    int
}

func measure(device int) (c Ceilings, err error) {
	cards, err := usableCards([]int{device})
	if err != nil {
		return c, err
	}
	// Four MiB a multiprocessor is several times any card's cache.
	g := gauge{card: cards[0], words: cards[0].Multiprocessors << 20}
	err = g.do(func() (err error) {
		if err = g.prepare(); err != nil {
			return err
		}
		if c.MultiplyAdds, err = g.multiplyAdds(); err != nil {
			return err
		}
		if c.MemoryBytes, err = g.memoryBytes(); err != nil {
			return err
		}
		c.LinkBytes, err = g.linkBytes()
		return err
	})
	if err = errors.Join(err, closeCards(cards)); err != nil {
		return Ceilings{}, err
	}
	return c, nil
}

func (g *gauge) prepare() (err error) {
	if g.module, err = g.card.module(); err != nil {
		return err
	}
	if g.stream, err = g.context.NewStream(); err != nil {
		return err
	}
	for _, e := range []*driver.Event{&g.start, &g.stop} {
		if *e, err = g.context.NewEvent(true); err != nil {
			return err
		}
	}
	for _, p := range []*driver.Pointer{&g.from, &g.to} {
		if *p, err = g.context.Allocate(g.words); err != nil {
			return err
		}
	}
	return g.stream.Fill(g.from, g.words, 0)
}

func (g *gauge) multiplyAdds() (float64, error) {
	const rounds, blocksEach = 128, 8
	kernel, err := g.module.Kernel("ceilingMultiplyAdd")
	if err != nil {
		return 0, err
	}
	grid := driver.Grid{Blocks: blocksEach * g.Multiprocessors, Threads: ceilingThreads}
	return g.rate(grid.Blocks*grid.Threads*rounds*multiplyAddsPerRound, func() error {
		return g.stream.Launch(kernel, grid, driver.Address(g.to), driver.Int(rounds), driver.Float(0.5))
	})
}

func (g *gauge) memoryBytes() (float64, error) {
	kernel, err := g.module.Kernel("ceilingCopy")
	if err != nil {
		return 0, err
	}
	grid := driver.Grid{Blocks: g.words / wordsPerCopyBlock, Threads: ceilingThreads}
	return g.rate(2*g.words*driver.WordBytes, func() error {
		return g.stream.Launch(kernel, grid, driver.Address(g.to), driver.Address(g.from))
	})
}

func (g *gauge) linkBytes() (float64, error) {
	const mostWords = 1 << 23
	host, err := g.context.NewStaging().Take(min(g.words, mostWords))
	if err != nil {
		return 0, err
	}
	window, bytes := driver.Whole(host, g.from), len(host)*driver.WordBytes
	down, err := g.rate(bytes, func() error { return g.stream.Download(window) })
	if err != nil {
		return 0, err
	}
	up, err := g.rate(bytes, func() error { return g.stream.Upload(window) })
	return min(up, down), err
}

// rate returns the amount done in a second, where each call of queue asks for the given amount. It doubles the
// calls until they take long enough, and the shorter rounds warm the card up.
func (g *gauge) rate(amount int, queue func() error) (float64, error) {
	const longEnough = 40 * time.Millisecond
	for calls := 1; ; calls *= 2 {
		elapsed, err := g.time(calls, queue)
		if err != nil {
			return 0, err
		}
		if calls > 1 && elapsed >= longEnough {
			return float64(calls) * float64(amount) / elapsed.Seconds(), nil
		}
	}
}

func (g *gauge) time(calls int, queue func() error) (time.Duration, error) {
	if err := g.stream.Record(g.start); err != nil {
		return 0, err
	}
	for range calls {
		if err := queue(); err != nil {
			return 0, err
		}
	}
	if err := g.stream.Record(g.stop); err != nil {
		return 0, err
	}
	if err := g.stop.Synchronize(); err != nil {
		return 0, err
	}
	return g.stop.Since(g.start)
}
