package bank

import (
	"context"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/engine/room"
)

// Origin is what a checkpoint keeps of where a channel's samples came from. The commands fill it in, and check a
// later recording against it.
type Origin struct {
	Unit string `json:"unit,omitempty"`
	// Offset is taken off the channel's samples and put back on its results, since float32 would round the changes of
	// a channel far from zero. Counter says that such a channel counts rows.
	Offset  float64 `json:"offset,omitempty"`
	Counter bool    `json:"counter,omitempty"`
	// Mark is where the channel stands in time, as package recording writes it. A step erases it.
	Mark string `json:"mark,omitempty"`
}

// SetOrigins replaces [Config.Origins].
func (b *Bank) SetOrigins(origins []Origin) error {
	return b.use(func() error {
		if len(origins) != b.config.Channels {
			return fmt.Errorf("there are %d origins for %d channels", len(origins), b.config.Channels)
		}
		b.config.Origins = slices.Clone(origins)
		b.noteOrigins()
		return nil
	})
}

// TakeCentred is for a caller who has more digits than float32. While it is on, the caller takes each Origin.Offset off the
// samples and puts it back on the results, and the bank does not.
func (b *Bank) TakeCentred(on bool) {
	b.lock()
	defer b.unlock()
	b.centring.byCaller = on
	b.noteOrigins()
}

// centring applies the offsets of a bank's origins.
type centring struct {
	// needed is set if there are any to apply, and marked if any origin has a Mark.
	byCaller, needed, marked bool
	in, next                 []float32
}

func (b *Bank) noteOrigins() {
	origins := b.config.Origins
	b.centring.needed = !b.centring.byCaller && slices.ContainsFunc(origins, func(o Origin) bool { return o.Offset != 0 })
	b.centring.marked = slices.ContainsFunc(origins, func(o Origin) bool { return o.Mark != "" })
}

// storedOrigins is nil if they would say nothing.
func storedOrigins(origins []Origin) []Origin {
	if slices.ContainsFunc(origins, func(o Origin) bool { return o != Origin{} }) {
		return origins
	}
	return nil
}

// origin is zero for a bank that has none.
func (c *Config) origin(channel int) Origin {
	if c.Origins == nil {
		return Origin{}
	}
	return c.Origins[channel]
}

// centre returns a sample less its offset.
func (o Origin) centre(v float32) float32 { return float32(float64(v) - o.Offset) }

// restore puts the offset back on a result. One that is the centred sample comes back as the sample.
func (o Origin) restore(result, sample float32) float32 {
	if result == o.centre(sample) {
		return sample
	}
	return float32(float64(result) + o.Offset)
}

func (b *Bank) centred(spare, rows []float32) []float32 {
	spare = room.Resized(spare, len(rows))
	for i, v := range rows {
		spare[i] = b.config.Origins[i%b.config.Channels].centre(v)
	}
	return spare
}

// stepWithOrigins is stepBlock for samples as their source has them.
func (b *Bank) stepWithOrigins(ctx context.Context, block Block) error {
	c, given := &b.centring, block.In
	for i := 0; c.marked && i < len(b.config.Origins); i++ {
		b.config.Origins[i].Mark = ""
	}
	if c.marked = false; !c.needed {
		return b.stepBlock(ctx, block)
	}
	c.in, c.next = b.centred(c.in, block.In), b.centred(c.next, block.Next)
	if block.In = c.in; len(block.Next) > 0 {
		block.Next = c.next
	}
	before := b.samples
	err := b.stepBlock(ctx, block)
	for _, plane := range [][]float32{block.Out, block.Lower, block.Upper} {
		for i := range min(len(plane), int(b.samples-before)*len(b.wirings)) {
			target := b.wirings[i%len(b.wirings)].Target
			plane[i] = b.config.Origins[target].restore(plane[i], given[i/len(b.wirings)*b.config.Channels+target])
		}
	}
	return err
}

// restore puts the offset of each column back on a forecast.
func (f *Forecast) restore(columns int, offset func(column int) float64) {
	for _, plane := range [][]float32{f.Out, f.Lower, f.Upper} {
		for i, v := range plane {
			plane[i] = float32(float64(v) + offset(i%columns))
		}
	}
}

// restoreFormula has an exported filter take samples as their source has them.
func (c *Config) restoreFormula(f *formula.Filter) {
	f.Offset += c.origin(f.Target).Offset
	for k := range f.Parts {
		for i := range f.Parts[k].Taps {
			tap := &f.Parts[k].Taps[i]
			tap.Centre += c.origin(tap.Channel).Offset
		}
	}
}

// SetOrigin gives a series the Offset and Mark that the fleet's checkpoints are to have.
func (f *Fleet) SetOrigin(name string, offset float64, mark string) error {
	return f.useSeries(name, func(s *series) error {
		s.origin.Offset, s.origin.Mark = offset, mark
		return nil
	})
}

// TakeCentred is [Bank.TakeCentred], for the samples that the fleet steps.
func (f *Fleet) TakeCentred(on bool) {
	f.lock()
	defer f.unlock()
	f.staging.centredByCaller = on
}

// originOf returns the origin whose offset the fleet itself applies.
func (st *staging) originOf(s *series) Origin {
	if st.centredByCaller {
		return Origin{}
	}
	return s.origin
}
