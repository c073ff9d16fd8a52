package neighbours

import (
	"math"
	"unsafe"

	"github.com/rffbank/rffbank/internal/engine/pool"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
)

// Stage judges and repairs the channels of an array from one another. It comes after plain clean.
type Stage struct {
	// channels has one more than the width, which stands for a neighbour that is gone.
	channels []channel
	width    int
	history  history
	// row counts the rows stepped. Those before taught are learned already, by Calibrate.
	row, taught int64
	// migrated is whether channels of format 2 have been loaded, and not yet settled.
	migrated bool

	// These describe the row in hand. in and out start there, and next follows in.
	in, next, out, scores []float32
	marks                 []stage.Mark

	// These describe the lesson in hand.
	window, lesson span
	signs          []signs
	usable         []int32

	workers []scratch
	pool    *pool.Pool
	// task is what the pool is doing to each channel, stripe channels a job.
	task   func(s *Stage, c int, w *scratch)
	stripe int
}

// New returns a stage that uses at most so many threads.
func New(channels []Channel, threads int) (*Stage, error) {
	n := len(channels)
	const bytesPerChannel = 4*historyRows + unsafe.Sizeof(channel{}) + unsafe.Sizeof(learned{})
	if err := room.CheckFilters(float64(n)*float64(bytesPerChannel), n); err != nil {
		return nil, err
	}
	s := &Stage{
		width: n, history: newHistory(n), marks: make([]stage.Mark, n), signs: make([]signs, n),
		workers: make([]scratch, max(min(threads, (n+lessonStripe-1)/lessonStripe), 1)),
	}
	for k := range s.workers {
		s.workers[k].columns = new([maxCandidates + 1][windowRows]float32)
	}
	for _, told := range channels {
		s.channels = append(s.channels, newChannel(told))
	}
	s.channels = append(s.channels, newChannel(Channel{Passed: true}))
	s.pool = pool.New(len(s.workers), func(worker, job int) {
		for c := job * s.stripe; c < min((job+1)*s.stripe, n); c++ {
			s.task(s, c, &s.workers[worker])
		}
	})
	return s, nil
}

// Close ends the stage's threads.
func (s *Stage) Close() error {
	s.pool.Close()
	return nil
}

// Channels to a job: enough to pay for waking a thread.
const (
	rowStripe    = 512
	lessonStripe = 8
)

// each does a task for every channel. A task changes only what belongs to its channel, and reads nothing that
// the same task changes for another. So the number of threads cannot matter.
func (s *Stage) each(stripe int, task func(s *Stage, c int, w *scratch)) {
	s.task, s.stripe = task, stripe
	s.pool.Run((s.width + stripe - 1) / stripe)
}

// Step repairs a frame, whose Out and Scores come with plain clean's.
func (s *Stage) Step(f *stage.Frame) error {
	s.next = f.Next
	if f.AfterBreak {
		s.restart()
	}
	for at := 0; at < len(f.In); at += s.width {
		s.in, s.out, s.scores = f.In[at:], f.Out[at:], nil
		if f.Scores != nil {
			s.scores = f.Scores[at:]
		}
		s.stepRow(f.Frozen)
		if f.Damage != nil {
			copy(f.Damage[at:], s.marks)
		}
	}
	return nil
}

// restart forgets the latest rows, and keeps what has been learned.
func (s *Stage) restart() {
	for c := range s.width {
		ch := &s.channels[c]
		ch.activity, ch.evidence, ch.episode, ch.stretch = activity{}, evidence{}, episode{}, stretch{}
		// The next sample gives the level, if it can be trusted.
		if !ch.faulty && ch.model.basis != fromOrder {
			ch.level = math.NaN()
		}
	}
}

// Isolated returns the channels that have no useful neighbour at present.
func (s *Stage) Isolated() (isolated []int) {
	for c := range s.width {
		if ch := &s.channels[c]; !ch.Passed && !ch.model.related() {
			isolated = append(isolated, c)
		}
	}
	return isolated
}
