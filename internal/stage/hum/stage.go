package hum

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/rffbank/rffbank/internal/engine/pool"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
)

const (
	// MaxHarmonics is the most multiples of the mains frequency that are removed, the fundamental included.
	MaxHarmonics = 64
	// LowestFrequency keeps a frame's length within reason. It is 50 Hz at 5 MHz.
	LowestFrequency = 1e-5

	// channelsPerJob fill a cache line of each row.
	channelsPerJob = 16
)

// Stage gives later stages every channel without its hum.
type Stage struct {
	threads  int
	design   design
	channels []channel
	pool     *pool.Pool
	task     func(worker, channel int) // what the pool does
	step     func(worker, channel int) // the task of Step, made once

	frame *stage.Frame // in hand
	out   []float32
}

// NewStage returns a stage that knows of no hum yet. It takes the mains frequency in cycles a sample:
// 50 Hz at 500 samples a second is 0.1.
func NewStage(channels int, frequency float64, threads int) (*Stage, error) {
	if !(frequency >= LowestFrequency && frequency < 0.5) {
		return nil, fmt.Errorf("the mains frequency is %g of the sample rate; it must be at least %g and under a half", frequency, LowestFrequency)
	}
	s := &Stage{threads: threads, design: newDesign(frequency)}
	if err := room.CheckFilters(float64(channels)*s.channelBytes(), channels); err != nil {
		return nil, err
	}
	s.channels = make([]channel, channels)
	for i := range s.channels {
		s.channels[i] = newChannel(&s.design)
	}
	s.step = func(_, i int) {
		s.channels[i].run(&s.design, s.frame.Input()[i:], s.out[i:], len(s.channels), s.frame.Length(i))
	}
	s.pool = pool.New(s.workers(), func(worker, job int) {
		for i := job * channelsPerJob; i < min((job+1)*channelsPerJob, len(s.channels)); i++ {
			s.task(worker, i)
		}
	})
	return s, nil
}

func (s *Stage) channelBytes() float64 {
	return float64(int(unsafe.Sizeof(channel{})) + len(s.design.orders)*int(unsafe.Sizeof(harmonic{})))
}

func (s *Stage) jobs() int { return (len(s.channels) + channelsPerJob - 1) / channelsPerJob }

func (s *Stage) workers() int { return max(1, min(s.threads, s.jobs())) }

// eachChannel does a task for every channel, on the stage's threads.
func (s *Stage) eachChannel(task func(worker, channel int)) {
	s.task = task
	s.pool.Run(s.jobs())
}

// Calibrate does nothing, since the hum is learned as it comes.
func (s *Stage) Calibrate(*stage.Frame) error { return nil }

// Step removes the hum that earlier rows foretell.
func (s *Stage) Step(f *stage.Frame) error {
	if f.Rows() == 0 {
		return nil
	}
	if f.AfterBreak {
		for i := range s.channels {
			s.channels[i].forgetPhase(&s.design)
		}
	}
	s.begin(f)
	s.eachChannel(s.step)
	f.SetInput(s.out)
	return nil
}

// begin takes a frame in hand, and readies its output, which is NaN past a channel's length.
func (s *Stage) begin(f *stage.Frame) {
	n := len(f.Input())
	s.frame, s.out = f, room.Resized(s.out, n)
	for i, rows := range f.Lengths {
		for at := rows*len(s.channels) + i; at < n; at += len(s.channels) {
			s.out[at] = float32(math.NaN())
		}
	}
}

// Close frees the threads.
func (s *Stage) Close() error {
	s.pool.Close()
	return nil
}
