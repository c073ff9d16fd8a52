package summary

import (
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Scorer accumulates the score of a job. Its result does not depend on how rows are split into blocks.
// It is not safe for concurrent use.
type Scorer struct {
	config Config
	tiles  []*tile
}

// New returns a Scorer that has seen no rows.
func New(config Config) (*Scorer, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	config.Horizon = max(config.Horizon, 1)
	s := &Scorer{config: config}
	for first := 0; first < len(config.Names); first += tileChannels {
		s.tiles = append(s.tiles, newTile(config, first))
	}
	return s, nil
}

// Add scores the next rows. in and out are samples × channels, aligned so that out[i] is the job's
// answer for in[i]. A value that is not finite is missing.
func (s *Scorer) Add(in, out []float32) error {
	n := len(s.config.Names)
	if len(in) != len(out) || len(in)%n != 0 {
		return fmt.Errorf("summary: a block has %d input and %d output values; both must be the same multiple of the %d channels",
			len(in), len(out), n)
	}
	if len(s.tiles) == 1 {
		s.tiles[0].add(in, out, n)
		return nil
	}
	s.inParallel(func(t *tile) { t.add(in, out, n) })
	return nil
}

// MarkPassed says that a channel was passed through as a Trigger or as Auxiliary, and so has no score.
func (s *Scorer) MarkPassed(channel int, as Status) {
	t, c := s.locate(channel)
	t.channels[c].passed = as
}

func (s *Scorer) inParallel(work func(*tile)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, t := range s.tiles {
		group.Go(func() error {
			work(t)
			return nil
		})
	}
	_ = group.Wait() // No work fails.
}

// locate returns the tile that holds a channel, and the channel's place in it.
func (s *Scorer) locate(channel int) (*tile, int) {
	return s.tiles[channel/tileChannels], channel % tileChannels
}

// Finite reports whether a sample is present: neither NaN nor infinite.
func Finite[F float32 | float64](v F) bool { return v*0 == 0 }
