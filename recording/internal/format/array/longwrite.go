package array

import (
	"encoding/binary"
	"math"

	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// longEncoder writes one column of results: one for each of a long frame's rows in a written series, in the frame's
// order, or else the rows ahead, one series after another.
type longEncoder struct {
	*longDecoder
	out     *format.Output
	array   *memory.Output
	result  sample.Type
	written cursor
	// origins has the frame's row for each row ahead: the last of its series.
	origins []int32
}

func (d *longDecoder) newEncoder(array *memory.Output, out *format.Output) (format.Encoder, error) {
	e := &longEncoder{longDecoder: d, out: out, array: array, result: out.ResultType()}
	array.Type, array.Names, array.Sources = e.result.NumPy(), format.Names(out.Channels), []int{d.roles.Values[0] - d.levels}
	array.Series, array.Time = d.roles.Series, d.roles.Time
	rows := d.arrays.Input.Rows
	if out.Ahead {
		rows = int(out.Selected.Rows) * len(out.Channels)
	}
	return e, d.arrays.Use(func() error { return d.arrays.Fit(array, rows*e.result.Size) })
}

func (e *longEncoder) Encode(f *format.Frame) error {
	return e.arrays.Use(func() error {
		for column, channel := range e.out.Channels {
			if e.out.Ahead {
				e.encodeAhead(f, column, channel.Index)
			} else {
				e.encodeSeries(f, column, channel.Index)
			}
		}
		return nil
	})
}

func (e *longEncoder) encodeSeries(f *format.Frame, column, index int) {
	rows := e.series[index].rows
	for place, step := range e.written.upTo(e.series, index, f.Block.Start+int64(f.Block.Rows)) {
		v := math.NaN()
		if step != format.Skipped {
			v, _ = f.Number(int(step-f.Block.Start), column)
		} else if times := e.columns[e.roles.Time[0]]; place > 0 && times.identity(int(rows[place])) == times.identity(int(rows[place-1])) {
			v = e.result.Value(e.result.Load(e.cell(int(rows[place-1]))))
		}
		e.store(int(rows[place]), v)
	}
}

func (e *longEncoder) encodeAhead(f *format.Frame, column, index int) {
	rows := e.series[index].rows
	for row := range f.Block.Rows {
		v, _ := f.Number(row, column)
		e.store(len(e.origins), v)
		e.origins = append(e.origins, rows[len(rows)-1])
		if len(e.roles.Time) > 0 {
			e.array.AddTime(e.roles.Time[0], f.Block.Time(row, f.Columns[column]))
		}
	}
}

func (e *longEncoder) cell(row int) []byte { return e.array.Data[row*e.result.Size:][:e.result.Size] }

func (e *longEncoder) store(row int, v float64) {
	if e.result == sample.Float64 {
		binary.LittleEndian.PutUint64(e.cell(row), math.Float64bits(v))
	} else {
		binary.LittleEndian.PutUint32(e.cell(row), math.Float32bits(float32(v)))
	}
}

func (e *longEncoder) Finish(int64) error {
	if !e.out.Ahead && len(e.out.Channels) == len(e.series) {
		e.array.Rows = int64(e.arrays.Input.Rows)
		return nil
	}
	return e.arrays.Use(func() error {
		if !e.out.Ahead {
			e.dropOtherSeries()
		}
		e.array.Rows = int64(len(e.origins))
		if err := e.arrays.Fit(e.array, len(e.origins)*e.result.Size); err != nil {
			return err
		}
		return e.arrays.SetOrigins(e.origins)
	})
}

// dropOtherSeries closes up the results of the series that were written, and notes their rows.
func (e *longEncoder) dropOtherSeries() {
	written := make([]bool, e.arrays.Input.Rows)
	for _, channel := range e.out.Channels {
		for _, row := range e.series[channel.Index].rows {
			written[row] = true
		}
	}
	for row := range written {
		if written[row] {
			copy(e.cell(len(e.origins)), e.cell(row))
			e.origins = append(e.origins, int32(row))
		}
	}
}
