//go:build cuda && cgo && linux && amd64

package gpu

import (
	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// pass is the rows from … to−1 of a block: as many as the devices hold at a time.
//
// A shard cuts a pass into tiles of filters, and not of rows, so that each filter's state is still loaded only
// once. One tile's upload, another's steps and a third's arbiters and download overlap. No two tiles share
// any memory that one of them writes, and a pass ends before the next begins, so no buffer is reused in flight.
type pass struct {
	backend.Block
	from, to                    int
	in, out, scores, deviations array
}

func (p *pass) rows() int { return p.to - p.from }

// tile is a whole number of waves, and the events that order its three stages.
type tile struct {
	from, to                               int
	uploaded, started, stepped, downloaded driver.Event
	// final is set if the tile's results are complete, and are downloaded.
	final bool
}

// begin queues all the work of a pass.
func (s *shard) begin(p *pass) error {
	s.running = 0
	s.planRounds(p)
	if err := s.prepare(p); err != nil {
		return err
	}
	if p.rows() > 0 {
		if err := s.beginTiles(p); err != nil {
			return err
		}
	}
	if len(p.Changes) == 0 {
		return nil
	}

	// One more tile, of all the filters, takes the changes and whatever rows follow them.
	if s.running > 0 {
		if err := s.stepping.Wait(s.tiles[s.running-1].stepped); err != nil {
			return err
		}
	}
	t, err := s.nextTile(0, len(s.places), s.lastStepping > 0)
	if err != nil {
		return err
	}
	if err := s.stepping.Record(t.uploaded); err != nil {
		return err
	}
	return s.run(t, p, s.stepping, func() error { return s.stepLaterRounds(p) })
}

// prepare queues what every tile needs.
func (s *shard) prepare(p *pass) error {
	if err := s.in.aim(p.in, p.rows(), s.firstColumn, s.columns); err != nil {
		return err
	}
	for i, array := range [...]array{p.out, p.scores, p.deviations} {
		if err := s.results()[i].aim(array, p.rows(), s.firstOutput, s.outputs); err != nil {
			return err
		}
	}
	// A float32 with every bit set is NaN.
	const missing, zero = 0xff, 0
	for i, at := range s.filterResults() {
		if p.Lengths != nil && at != 0 {
			if err := s.stepping.Fill(at, p.rows()*len(s.places), [...]byte{missing, zero, missing}[i]); err != nil {
				return err
			}
		}
	}
	if !p.MovesPast() && p.from == 0 {
		if err := s.copyRecords(); err != nil {
			return err
		}
	}
	return s.sendRounds()
}

func (s *shard) beginTiles(p *pass) error {
	// Each section has launches of its own, so more of them need larger tiles.
	waves := scalar.CeilDiv(s.tileSteps, p.rows()*s.waves[0].end) * len(s.sections)
	// A lone tile has nothing to overlap with, and finishes sooner if it never changes streams.
	uploading, downloading := s.uploading, s.downloading
	if waves >= len(s.waves) {
		uploading, downloading = s.stepping, s.stepping
	}
	if err := order(s.stepping, s.prepared, uploading); err != nil {
		return err
	}
	var done wave
	for first := 0; first < len(s.waves); first += waves {
		last := s.waves[min(first+waves, len(s.waves))-1]
		t, err := s.nextTile(done.end, last.end, s.lastStepping == 0)
		if err != nil {
			return err
		}
		// It needs only the input columns that no earlier tile has.
		if err := s.in.send(uploading, done.columns, last.columns); err != nil {
			return err
		}
		if err := uploading.Record(t.uploaded); err != nil {
			return err
		}
		if err := s.run(t, p, downloading, func() error { return s.stepFirstRound(t, p) }); err != nil {
			return err
		}
		done = last
	}
	return nil
}

// nextTile returns a tile that is valid until the next call.
func (s *shard) nextTile(from, to int, final bool) (_ *tile, err error) {
	if s.running == len(s.tiles) {
		var t tile
		for _, e := range []*driver.Event{&t.uploaded, &t.started, &t.stepped, &t.downloaded} {
			if *e, err = s.context.NewEvent(e == &t.started || e == &t.stepped); err != nil {
				return nil, err
			}
		}
		s.tiles = append(s.tiles, t)
	}
	t := &s.tiles[s.running]
	t.from, t.to, t.final = from, to, final
	s.running++
	return t, nil
}

// run queues a tile's launches. Its arbiters go with its download, where no later tile's steps wait for them.
func (s *shard) run(t *tile, p *pass, downloading driver.Stream, launches func() error) error {
	if err := s.fork(t); err != nil {
		return err
	}
	if err := launches(); err != nil {
		return err
	}
	if err := s.join(downloading); err != nil {
		return err
	}
	if err := s.arbitrate(downloading, t, p); err != nil {
		return err
	}
	if err := downloading.Record(t.stepped); err != nil {
		return err
	}
	from, to := s.outputsOf(t)
	for _, result := range s.results() {
		if !t.final || from == to {
			break
		}
		if err := result.fetch(downloading, from, to); err != nil {
			return err
		}
	}
	return downloading.Record(t.downloaded)
}

func (s *shard) results() [3]*slab { return [...]*slab{&s.out, &s.scores, &s.deviations} }

// finish waits for each tile in turn, and hands its results over while later ones still run.
func (s *shard) finish() error {
	for _, t := range s.tiles[:s.running] {
		if err := t.downloaded.Synchronize(); err != nil {
			return err
		}
		from, to := s.outputsOf(&t)
		for _, result := range s.results() {
			if t.final && from < to {
				result.deliver(from, to)
			}
		}
	}
	s.in.forget()
	for _, result := range s.results() {
		result.forget()
	}
	if s.running == 0 {
		return nil
	}
	elapsed, err := s.tiles[s.running-1].stepped.Since(s.tiles[0].started)
	s.kernelTime += elapsed
	return err
}
