package forecasts

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/pool"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/filters"
	"github.com/rffbank/rffbank/internal/stage/history"
)

const (
	// A history has usualRows rows, or heldSeasons of its longest season if that is more.
	usualRows   = 2048
	heldSeasons = 4
	// A likely season is tried only up to longestLikely rows, and only the first mostLikely are.
	longestLikely = 4096
	mostLikely    = 8
)

// Stage is a stage.Stage, Renewer, Seasonal and Settler. It follows a stage of filters that read only their own channels.
type Stage struct {
	filters  *filters.Stage
	seasons  []stage.Seasons
	coverage float64
	history  *history.History
	channels []channel
	// unread says that some channel has been neither loaded nor renewed.
	unread bool
	// keepers share the copying of a frame into the history, each with a stripe of the channels.
	keepers *pool.Pool
	stripes int
	frame   *stage.Frame
}

type channel struct {
	// rows counts all that it has had.
	rows int64
	// given is the rows of history that the seasons given to its filters need.
	given  int
	likely []int
	// known says that its history has been loaded or renewed.
	known bool
}

// Depth is the rows of history that some seasons need. They rise.
func Depth(periods []int) int {
	if len(periods) == 0 {
		return usualRows
	}
	return max(usualRows, heldSeasons*periods[len(periods)-1])
}

// New takes the seasons of each of the filters, and the share of samples that a forecast's band is to hold, or 0.
func New(own *filters.Stage, seasons []stage.Seasons, coverage float64) *Stage {
	s := &Stage{filters: own, seasons: seasons, coverage: coverage, channels: make([]channel, own.Channels), unread: true}
	deepest := 0
	for i, given := range seasons {
		c := &s.channels[own.Filters[i].Target]
		c.given = max(c.given, Depth(given.Periods))
		deepest = max(deepest, c.given)
	}
	s.history = history.New(own.Channels, deepest)
	// A narrower stripe would not be copied at full speed.
	const leastStripe = 2048
	s.stripes = min(max(own.Channels/leastStripe, 1), own.Threads)
	s.keepers = pool.New(s.stripes, s.keep)
	return s
}

// Usable returns those of some likely periods that a forecast can try, rising.
func Usable(periods []int) []int {
	usable := slices.DeleteFunc(slices.Sorted(slices.Values(periods)), func(period int) bool { return period < 2 || period > longestLikely })
	return usable[:min(len(usable), mostLikely)]
}

// Suggest implements stage.Seasonal. The periods are Usable.
func (s *Stage) Suggest(likely [][]int) {
	for c, periods := range likely {
		if len(periods) > 0 {
			s.channels[c].likely = periods
			s.history.Deepen(Depth(periods))
		}
	}
}

// Calibrate implements stage.Stage.
func (*Stage) Calibrate(*stage.Frame) error { return nil }

// Close implements stage.Stage.
func (s *Stage) Close() error {
	s.keepers.Close()
	return nil
}

// Step adds a frame to the history. The rows of a free run are a gap. A break starts it again, since the phase of
// every season is then unknown.
func (s *Stage) Step(f *stage.Frame) error {
	// Waking a goroutine takes as long as copying this many samples.
	const worthWaking = 1 << 17
	s.frame = f
	s.keepers.Start(s.stripes, len(f.In)/worthWaking-1)
	s.keepers.Wait()
	s.frame = nil
	return nil
}

func (s *Stage) keep(_, stripe int) {
	f, width := s.frame, len(s.channels)
	first, end := stripe*width/s.stripes, (stripe+1)*width/s.stripes
	for c := first; c < end; c++ {
		s.channels[c].rows += int64(f.Length(c))
		if f.AfterBreak {
			s.history.Set(c, nil)
		}
	}
	if f.Lengths == nil && !f.FreeRun {
		s.history.PushSome(f.In, first, end)
		return
	}
	for c := first; c < end; c++ {
		for row := range f.Length(c) {
			sample := f.In[row*width+c]
			if f.FreeRun {
				sample = float32(math.NaN())
			}
			s.history.Add(c, sample)
		}
	}
}

// Renew implements stage.Renewer.
func (s *Stage) Renew(c int, _ []float32) {
	s.channels[c] = channel{given: s.channels[c].given, known: true}
	s.history.Set(c, nil)
}

// Save writes a record for each channel.
func (s *Stage) Save(w *stage.Writer, part stage.Part) error {
	for _, index := range part.Channels {
		c := &s.channels[index]
		w.Begin(stage.Key{Scope: stage.OfChannel, Index: index})
		w.Int(c.rows)
		w.Int(int64(len(c.likely)))
		for _, period := range c.likely {
			w.Int(int64(period))
		}
		w.Floats(s.history.Last(index, max(c.given, Depth(c.likely)))...)
		w.End()
	}
	return nil
}

// Load implements stage.Stage.
func (s *Stage) Load(r *stage.Record) error {
	if r.Scope != stage.OfChannel {
		r.Fail("is not a channel's history")
		return nil
	}
	c := &s.channels[r.Index]
	c.rows, c.known = r.Int(math.MaxInt64/2), true
	likely := make([]int, r.Int(mostLikely))
	for k := range likely {
		likely[k] = int(r.Int(longestLikely))
	}
	c.likely = Usable(likely)
	s.history.Deepen(Depth(c.likely))
	s.history.Read(r.Index, r.Reader)
	return nil
}

// Settle starts the history of a channel that was saved with none from the delay line of its filter.
func (s *Stage) Settle() error {
	if !s.unread {
		return nil
	}
	s.unread = false
	lacking := slices.DeleteFunc(s.filters.All(), func(i int) bool {
		c := s.filters.Filters[i].Target
		return s.channels[c].known || s.channels[c].rows > 0 || s.filters.Seen(c) == 0
	})
	return s.filters.Each(lacking, func(i int, states []backend.State) {
		c := s.filters.Filters[i].Target
		s.channels[c].rows = s.filters.Seen(c)
		// The last candidate repairs the least.
		source := &states[len(states)-1].Sources[backend.Target]
		samples := source.Line[:min(int64(len(source.Line)), s.channels[c].rows)]
		for k, u := range samples {
			samples[k] = source.Centre + source.Scale*u
		}
		slices.Reverse(samples)
		if len(samples) > s.history.Held(c) {
			s.history.Set(c, samples)
		}
	})
}
