package hum

import (
	"fmt"
	"math"
	"math/cmplx"
	"unsafe"
)

const (
	// MaxHarmonics is the most multiples of the mains frequency that are removed, the fundamental included.
	MaxHarmonics = 64
	// LowestFrequency keeps a frame's length within reason. It is 50 Hz at 5 MHz.
	LowestFrequency = 1e-5

	fewestCycles    = 3  // in a frame
	fewestFrameRows = 12 // so that a frame says something of its own noise
)

// Canceller removes hum from each channel of a stream. Calls on ranges of channels that do not overlap may run
// at the same time.
type Canceller struct {
	design   design
	channels []channel
}

// design holds what follows from the mains frequency alone.
type design struct {
	frequency float64      // nominal, in radians a sample
	frameRows int          // N
	pole      float64      // of each high-pass section
	response  []complex128 // of both sections, at each harmonic
}

// Block is a run of consecutive rows.
type Block struct {
	// In is rows × channels. NaN and ±Inf are missing samples.
	In []float32
	// Out is shaped like In, and may be the same slice. A missing sample gives NaN.
	Out []float32
	// Lengths is nil, or gives how many of the rows each channel has. Time stands still for a channel past
	// its length, and its output there is NaN.
	Lengths []int
}

// New returns a Canceller for a mains frequency in cycles a sample: 50 Hz at 500 samples a second is 0.1.
func New(channels int, frequency float64) (*Canceller, error) {
	if channels < 1 {
		return nil, fmt.Errorf("there are %d channels; there must be at least 1", channels)
	}
	if !(frequency >= LowestFrequency && frequency < 0.5) {
		return nil, fmt.Errorf("the mains frequency is %g of the sample rate; it must be at least %g and under a half", frequency, LowestFrequency)
	}
	c := &Canceller{design: newDesign(frequency), channels: make([]channel, channels)}
	for i := range c.channels {
		c.channels[i] = newChannel(&c.design)
	}
	return c, nil
}

// Bytes is about the memory that New takes.
func Bytes(channels int, frequency float64) float64 {
	harmonics := len(newDesign(frequency).response)
	return float64(channels) * float64(int(unsafe.Sizeof(channel{}))+harmonics*int(unsafe.Sizeof(harmonic{})))
}

func newDesign(frequency float64) design {
	d := design{frequency: 2 * math.Pi * frequency, frameRows: frameRows(frequency)}
	d.pole = math.Exp(-d.frequency)
	// The bound is a little under a half, lest rounding admit a harmonic at the Nyquist frequency itself.
	for k := 1.0; k == 1 || k <= MaxHarmonics && k*frequency < 0.5-1e-9; k++ {
		delay := cmplx.Rect(1, -k*d.frequency)
		section := (1 - delay) / (1 - complex(d.pole, 0)*delay)
		d.response = append(d.response, section*section)
	}
	return d
}

// frameRows returns a length that is close to whole cycles, over which the harmonics are orthogonal.
func frameRows(frequency float64) int {
	cycles := max(fewestCycles, math.Ceil(fewestFrameRows*frequency))
	for math.Abs(math.Round(cycles/frequency)*frequency-cycles) > 0.1 {
		cycles++
	}
	return int(math.Round(cycles / frequency))
}

// Harmonics returns how many multiples of the mains frequency are removed, the fundamental included.
func (c *Canceller) Harmonics() int { return len(c.design.response) }

// Step removes the hum from the channels from … to−1 of a block, and touches no others.
// The caller must have checked the block's shape.
func (c *Canceller) Step(block Block, from, to int) {
	width := len(c.channels)
	rows := len(block.In) / width
	for i := from; i < to; i++ {
		length := block.length(i, rows)
		if length > 0 {
			c.channels[i].run(&c.design, block.In[i:], block.Out[i:], width, length)
		}
		for row := length; row < rows; row++ {
			block.Out[row*width+i] = float32(math.NaN())
		}
	}
}

// length returns how many of the block's rows channel i has.
func (b Block) length(i, rows int) int {
	if b.Lengths == nil {
		return rows
	}
	return b.Lengths[i]
}
