//go:build cuda && cgo && linux && amd64

package gpu

import "github.com/rffbank/rffbank/gpu/internal/driver"

// pass is as many rows of a block as the devices hold at a time.
//
// A shard cuts a pass into tiles of filters, and not of rows, so that each filter's state is still loaded only
// once. One tile's upload, another's kernel and a third's download overlap on three streams. No two tiles share
// any memory that one of them writes, and a pass ends before the next begins, so no buffer is reused in flight.
type pass struct {
	rows            int
	frozen          bool
	in, out, scores array
}

// tile is a whole number of waves, and the events that order its three stages.
type tile struct {
	from, to                               int
	uploaded, started, stepped, downloaded driver.Event
}

// begin queues all the work of a pass.
func (s *shard) begin(p pass) error {
	if err := s.in.aim(p.in, p.rows, s.origin.Channel, s.columns); err != nil {
		return err
	}
	if err := s.out.aim(p.out, p.rows, s.first, len(s.filters)); err != nil {
		return err
	}
	if err := s.scores.aim(p.scores, p.rows, s.first, len(s.filters)); err != nil {
		return err
	}
	waves := max(min(ceilDiv(s.tileSteps, p.rows*s.waveFilters), s.launchWork/(p.rows*s.waveWork)), 1)
	s.running = ceilDiv(len(s.reach), waves)
	if err := s.makeTiles(); err != nil {
		return err
	}

	// A lone tile has nothing to overlap with, and finishes sooner if it never changes streams.
	uploading, downloading := s.uploading, s.downloading
	if s.running == 1 {
		uploading, downloading = s.stepping, s.stepping
	}
	columns := 0
	for i := range s.running {
		t, end := &s.tiles[i], min((i+1)*waves, len(s.reach))
		t.from, t.to = i*waves*s.waveFilters, min(end*s.waveFilters, len(s.filters))
		if err := s.upload(uploading, t, columns, s.reach[end-1]); err != nil {
			return err
		}
		columns = s.reach[end-1]
		if err := s.step(t, p); err != nil {
			return err
		}
		if err := s.download(downloading, t); err != nil {
			return err
		}
	}
	return nil
}

func (s *shard) makeTiles() (err error) {
	for len(s.tiles) < s.running {
		var t tile
		for _, e := range []*driver.Event{&t.uploaded, &t.started, &t.stepped, &t.downloaded} {
			if *e, err = s.context.NewEvent(e == &t.started || e == &t.stepped); err != nil {
				return err
			}
		}
		s.tiles = append(s.tiles, t)
	}
	return nil
}

// upload sends the input columns that no earlier tile has needed.
func (s *shard) upload(stream driver.Stream, t *tile, from, to int) error {
	if err := s.in.send(stream, from, to); err != nil {
		return err
	}
	return stream.Record(t.uploaded)
}

func (s *shard) step(t *tile, p pass) error {
	if err := s.stepping.Wait(t.uploaded); err != nil {
		return err
	}
	if err := s.stepping.Record(t.started); err != nil {
		return err
	}
	if err := s.launch(t.from, t.to, p); err != nil {
		return err
	}
	return s.stepping.Record(t.stepped)
}

func (s *shard) download(stream driver.Stream, t *tile) error {
	if err := stream.Wait(t.stepped); err != nil {
		return err
	}
	if err := s.out.fetch(stream, t.from, t.to); err != nil {
		return err
	}
	if err := s.scores.fetch(stream, t.from, t.to); err != nil {
		return err
	}
	return stream.Record(t.downloaded)
}

// finish waits for each tile in turn, and hands its results over while later ones still run.
func (s *shard) finish() error {
	for _, t := range s.tiles[:s.running] {
		if err := t.downloaded.Synchronize(); err != nil {
			return err
		}
		s.out.deliver(t.from, t.to)
		s.scores.deliver(t.from, t.to)
		elapsed, err := t.stepped.Since(t.started)
		if err != nil {
			return err
		}
		s.kernelTime += elapsed
	}
	s.in.forget()
	s.out.forget()
	s.scores.forget()
	return nil
}
