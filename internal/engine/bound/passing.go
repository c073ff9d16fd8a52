package bound

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// Passing is the bound for an estimate that has no slow part, such as a hum, a blink or an echo. It keeps the package's
// two promises, and needs no offset or doubt for that. So it is several times as fast as State.
// The zero value has seen nothing.
type Passing struct {
	rows float64
	// These are of the input and of the output. A level follows the last few rows, and a mean them all.
	levelIn, levelOut, meanIn, meanOut float64
	// envelope is the input's tallest recent wave.
	envelope float64
	// squares sums those of the input's distances from its mean, and credit is how much the output's may still gain. Both fade.
	squares, credit float64
}

// A Share is how much of the limit on loudness a stage may use.
type Share float64

const (
	// Whole is for the stage that removes a reference's leak.
	Whole Share = 1
	// Slight is for one that may run beside it. The two in a row keep within 0.99 dB.
	Slight Share = 0.05
)

// Expecting returns the bound of a channel that is under way at the given level, and whose waves are of the given height.
// Its credit is what the rows before have earned by losing a sine of that height.
func Expecting(level, height float64) Passing {
	const rows = 1 / (1 - EnvelopeKeep)
	return Passing{
		rows: rows, levelIn: level, levelOut: level, meanIn: level, meanOut: level,
		envelope: 2 * height, credit: rows * height * height / 2,
	}
}

// Fields lists the state, for a checkpoint.
func (p *Passing) Fields() []*float64 {
	return []*float64{&p.rows, &p.levelIn, &p.levelOut, &p.meanIn, &p.meanOut, &p.envelope, &p.squares, &p.credit}
}

// IsSound reports whether a state from outside keeps every output finite.
func (p *Passing) IsSound() bool {
	// This is beyond any sum of the squares of float32 values.
	const greatest = 1e130
	for _, v := range p.Fields() {
		if !(math.Abs(*v) <= greatest) {
			return false
		}
	}
	return min(p.rows, p.envelope, p.squares, p.credit) >= 0
}

// Rewind readies the bound for another pass over the same rows. Knowing their size, it need not hold back the first few.
func (p *Passing) Rewind(share Share) {
	*p = Passing{envelope: p.envelope, credit: float64(share) * Advance * p.squares}
}

// Follow takes a row that another bound has passed, and that stands for so many. Step can then carry on from there, with no credit.
func (p *Passing) Follow(sample, passed float32, rows float64) {
	if sample-sample != 0 || passed-passed != 0 {
		return
	}
	in, out := float64(sample), float64(passed)
	if p.rows == 0 {
		p.levelIn, p.levelOut = in, out
	}
	p.rows += rows
	rate := rows / p.rows
	p.meanIn += rate * (in - p.meanIn)
	p.meanOut += rate * (out - p.meanOut)

	// Over more rows than a level remembers, a channel moves further than its waves are tall.
	own, memories := in-p.levelIn, rows*LevelRate
	if memories > 1 {
		own, memories = own/memories, 1
	}
	if p.envelope *= 1 - rows*(1-EnvelopeKeep); math.Abs(own) > p.envelope {
		p.envelope = math.Abs(own)
	}
	p.levelIn += memories * (in - p.levelIn)
	p.levelOut += memories * (out - p.levelOut)
}

// Step returns the sample less as much of the estimate as is safe. A missing sample gives NaN, and changes nothing.
// A missing estimate counts as 0.
//
// It compares rather than call min and max, which take longer.
func (p *Passing) Step(sample float32, estimate float64, share Share) float32 {
	if sample-sample != 0 {
		return float32(math.NaN())
	}
	in := float64(sample)
	out := in
	if estimate-estimate == 0 {
		out -= estimate
	}
	if p.rows == 0 {
		out = in - within(in-out, TallestWave*p.envelope)
		p.levelIn, p.meanIn, p.levelOut, p.meanOut = in, in, out, out
	}

	// No new wave. The offset keeps what fades from becoming subnormal, which is slow.
	const offset = 1e-200
	own := in - p.levelIn
	if p.envelope = EnvelopeKeep*p.envelope + offset; math.Abs(own) > p.envelope {
		p.envelope = math.Abs(own)
	}
	if math.Abs(out-p.levelOut) > TallestWave*p.envelope {
		out = p.levelOut + own
	}

	// No louder, by the rule of State.withinCredit.
	before, after := in-p.meanIn, out-p.meanOut
	earned := (1 + float64(share)*(Loudest-1)) * before * before
	if allowed := SpendRate*p.credit + earned; after*after > allowed {
		after = math.Copysign(math.Sqrt(allowed), after)
		out = p.meanOut + after
	}
	p.rows++
	rate := 1 / p.rows
	// Only rounding could take the credit below 0.
	p.credit = math.Abs(PeakKeep*PeakKeep*p.credit+(1-rate)*(earned-after*after)) + offset
	p.squares = PeakKeep*PeakKeep*p.squares + (1-rate)*before*before + offset

	p.meanIn += rate * before
	p.meanOut += rate * after
	if rate < LevelRate {
		rate = LevelRate
	}
	p.levelIn += rate*own + offset
	p.levelOut += rate*(out-p.levelOut) + offset
	return scalar.Narrow(out)
}
