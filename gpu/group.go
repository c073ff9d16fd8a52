//go:build cuda && cgo && linux && amd64

package gpu

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/rffbank/rffbank/internal/engine/scalar"
)

var errClosed = errors.New("the GPU backend is closed")

// group is the cards of a backend or of a canceller. Each has the shard of the same index: a run of filters, or of
// cancel's targets.
type group[Shard interface{ busyTime() time.Duration }] struct {
	cards  []card
	shards []Shard
	// kernels names those that step.
	kernels []string
	copier  *copier

	mu sync.Mutex
	// err, once set, is the answer to every call.
	err error
	// pinned has the buffers that every card copies directly.
	pinned [][]float32
}

// share opens some devices, and gives each a run of the items in proportion to its multiprocessors. roundUp moves
// the end of a run to where one may end. A card that is left with none is closed again.
func (g *group[Shard]) share(devices []int, items int, roundUp func(int) int, newShard func(c card, first, end int) (Shard, error)) (err error) {
	if g.cards, err = usableCards(devices); err != nil {
		return err
	}
	total := 0
	for _, c := range g.cards {
		total += c.Multiprocessors
	}
	var busy, idle []card
	first, counted := 0, 0
	for _, c := range g.cards {
		counted += c.Multiprocessors
		end := min(roundUp(scalar.CeilDiv(items*counted, total)), items)
		if end == first {
			idle = append(idle, c)
			continue
		}
		s, err := newShard(c, first, end)
		if err != nil {
			return err
		}
		busy, g.shards, first = append(busy, c), append(g.shards, s), end
	}
	g.cards = busy
	return closeCards(idle)
}

// abandon closes a group that could not start, and returns the reason.
func (g *group[Shard]) abandon(reason error) error {
	// The first error is the one that explains.
	_ = g.Close()
	return reason
}

// use runs a call in its turn, if the group still works.
func (g *group[Shard]) use(call func() error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.err != nil {
		return g.err
	}
	return call()
}

// each runs a call on every shard, in its context. An error leaves their states unknown, and so ends the group's
// work. It then waits for every card, so that none writes to the caller's memory later.
func (g *group[Shard]) each(call func(Shard) error) error {
	for i, s := range g.shards {
		if err := g.cards[i].do(func() error { return call(s) }); err != nil {
			for _, c := range g.cards {
				_ = c.do(c.context.Drain)
			}
			g.err = fmt.Errorf("the GPU backend stopped at an earlier error: %w", err)
			return err
		}
	}
	return nil
}

// NewBuffer implements backend.Pinner.
func (g *group[Shard]) NewBuffer(n int) (buffer []float32, err error) {
	if n == 0 {
		return nil, nil
	}
	err = g.use(func() error {
		return g.cards[0].do(func() (err error) {
			if buffer, err = g.cards[0].context.Register(n); err == nil {
				g.pinned = append(g.pinned, buffer)
			}
			return err
		})
	})
	return buffer, err
}

// array returns one of a block's arrays from a row on.
func (g *group[Shard]) array(words []float32, rows, from int) array {
	if len(words) == 0 {
		return array{}
	}
	holds := func(buffer []float32) bool {
		return address(buffer, 0) <= address(words, 0) && address(words, len(words)-1) <= address(buffer, len(buffer)-1)
	}
	pitch := len(words) / rows
	return array{words: words[from*pitch:], pitch: pitch, pinned: slices.ContainsFunc(g.pinned, holds)}
}

func address(words []float32, i int) uintptr { return uintptr(unsafe.Pointer(&words[i])) }

// KernelTime implements Timed.
func (g *group[Shard]) KernelTime() (longest time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, s := range g.shards {
		longest = max(longest, s.busyTime())
	}
	return longest
}

// Describe implements Timed.
func (g *group[Shard]) Describe() string {
	var devices []string
	for _, c := range g.cards {
		devices = append(devices, c.Name)
	}
	return fmt.Sprintf("%s, kernel %s", strings.Join(devices, " + "), strings.Join(g.kernels, " + "))
}

// Close does nothing the second time.
func (g *group[Shard]) Close() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if errors.Is(g.err, errClosed) {
		return nil
	}
	g.copier.pool.Close()
	g.err, g.pinned = errClosed, nil
	return closeCards(g.cards)
}
