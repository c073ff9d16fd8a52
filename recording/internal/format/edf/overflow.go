package edf

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// An overflow is the results of one channel that lie outside the range in the source's header, as when
// cancelling takes away an offset. They wait in scratch space, and at the end the channel gets a range that holds them.
type overflow struct {
	valueRange
	count int64
	// keptLead is how many more of the channel's samples are the source's own than are results.
	keptLead int64
}

// mayWiden is false for a channel that is mostly the source's own samples, which a new range would round.
func (o *overflow) mayWiden() bool { return o.keptLead < 0 }

// strayResult is a result in scratch space.
type strayResult struct {
	Row   int64
	Value float64
}

func (e *patcher) setAside(column int, row int64, v float64) error {
	e.overflows[column].include(v)
	e.overflows[column].count++
	p := binary.LittleEndian.AppendUint64(make([]byte, 0, 16), uint64(row))
	return e.out.Scratch.Write(column, binary.LittleEndian.AppendUint64(p, math.Float64bits(v)))
}

// widenRanges rewrites each channel that overflowed.
func (e *patcher) widenRanges() error {
	var widened []string
	for column, over := range e.overflows {
		if over.count == 0 || !over.mayWiden() {
			continue
		}
		t := e.channels[e.out.Channels[column].Index]
		old := t.scale
		if e.unbounded {
			old = old.extended(e.stored)
		}
		over.include(old.physical(old.digitalMin))
		over.include(old.physical(old.digitalMax))
		wider, err := e.written.signals[t.signal].span(over.valueRange, e.written.stored())
		if err != nil {
			return err
		}
		if err := e.rescale(t, wider, e.out.Scratch.Reader(column)); err != nil {
			return err
		}
		e.out.Losses[column].Clipped -= over.count
		widened = append(widened, e.out.Channels[column].Name)
	}
	if widened != nil {
		e.out.Warn("the results leave the input's physical range, so these got a wider one: " + phrase.List(widened))
	}
	return nil
}

// rescale stores a track of the output again in another scale, with the results that were set aside.
func (e *patcher) rescale(t track, wider scale, aside io.Reader) error {
	var stray strayResult
	advance := func() error {
		err := binary.Read(aside, binary.LittleEndian, &stray)
		if errors.Is(err, io.EOF) {
			stray.Row = -1
			return nil
		}
		return err
	}
	if err := advance(); err != nil {
		return err
	}
	stored, row := e.written.stored(), int64(0)
	p := make([]byte, t.samples*stored.Size)
	for record := range e.records {
		offset := e.written.size() + (record*int64(e.recordSamples)+int64(t.first))*int64(stored.Size)
		if _, err := e.out.File.ReadAt(p, offset); err != nil {
			return err
		}
		for bits := range slices.Chunk(p, stored.Size) {
			v := t.scale.physical(stored.Value(stored.Load(bits)))
			if row == stray.Row {
				v = stray.Value
				if err := advance(); err != nil {
					return err
				}
			}
			stored.Store(bits, wider.bits(v, stored, &sample.Loss{}))
			row++
		}
		if _, err := e.out.File.WriteAt(p, offset); err != nil {
			return err
		}
	}
	return nil
}
