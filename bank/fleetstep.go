package bank

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
)

// Sample is the next value of a series. NaN and ±Inf are missing samples, for which a row's time passes.
type Sample struct {
	Series string
	Value  float32
}

// Result is what a fleet made of a sample. Its fields are as in [Block]. Those that the fleet's job or Coverage
// does not give are 0.
type Result struct {
	Out, Score        float32
	Deviation, ZScore float32
	Lower, Upper      float32
}

// Step takes samples of any of the series, and writes a result for each. Time stands still for the other series.
// One that is listed several times gets its samples in that order.
//
// It steps all the samples or none. It steps none if one is for an unknown series, or if ctx ends before it begins.
// After an error from a device, the fleet refuses further work.
func (f *Fleet) Step(ctx context.Context, samples []Sample, results []Result) error {
	return f.useUnless(ctx, func() error { return f.step(ctx, samples, results, false) })
}

// StepFrozen is Step, but as with [Block.Frozen] nothing is learned.
func (f *Fleet) StepFrozen(ctx context.Context, samples []Sample, results []Result) error {
	return f.useUnless(ctx, func() error { return f.step(ctx, samples, results, true) })
}

// StepBlock is Step for a block that is one sample wide, whose Series names the series of each row.
// It fills the planes that are not nil, and obeys Frozen.
func (f *Fleet) StepBlock(ctx context.Context, block Block) error {
	frame := (*stage.Frame)(&block)
	if len(block.Series) != len(block.In) || len(block.Out) != len(block.In) {
		return fmt.Errorf("the block has %d samples, %d series and room for %d outputs; they must agree", len(block.In), len(block.Series), len(block.Out))
	}
	if err := checkPlanes(frame); err != nil {
		return err
	}
	samples, results := make([]Sample, len(block.In)), make([]Result, len(block.In))
	for row, v := range block.In {
		samples[row] = Sample{block.Series[row], v}
	}
	if err := f.useUnless(ctx, func() error { return f.step(ctx, samples, results, block.Frozen) }); err != nil {
		return err
	}
	for k, plane := range frame.Planes() {
		for row := range *plane {
			r := &results[row]
			(*plane)[row] = [...]float32{r.Out, r.Score, r.Deviation, r.ZScore, r.Lower, r.Upper}[k]
		}
	}
	return nil
}

// entry is the sample with some index in a step, which is a row of its series.
type entry struct {
	*series
	index, row int
}

// staging is what a fleet keeps so that a step need not allocate it.
type staging struct {
	// centredByCaller is set by Fleet.TakeCentred.
	centredByCaller bool

	pages []*page
	block Block
}

// stageRows is the most rows that a page steps at a time.
const stageRows = 64

func (f *Fleet) step(ctx context.Context, samples []Sample, results []Result, frozen bool) error {
	if len(results) != len(samples) {
		return fmt.Errorf("there is room for %d results of %d samples", len(results), len(samples))
	}
	defer f.staging.forget()
	for index, sample := range samples {
		s, err := f.find(sample.Series)
		if err != nil {
			return err
		}
		f.staging.add(s, index)
	}
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("stopped before the first sample: %w", err)
	}
	f.staging.block.Frozen = frozen
	for _, p := range f.staging.pages {
		if err := f.usePage(p, func() error { return f.staging.stepPage(p, samples, results) }); err != nil {
			return err
		}
	}
	return nil
}

func (st *staging) add(s *series, index int) {
	if len(s.page.due) == 0 {
		st.pages = append(st.pages, s.page)
	}
	s.page.due = append(s.page.due, entry{s, index, s.rows})
	s.rows++
}

// forget readies the pages and their series for another step.
func (st *staging) forget() {
	for _, p := range st.pages {
		for _, e := range p.due {
			e.rows = 0
		}
		clear(p.due)
		p.due = p.due[:0]
	}
	clear(st.pages)
	st.pages = st.pages[:0]
}

// stepPage lays the series' samples side by side, stageRows at a time.
func (st *staging) stepPage(p *page, samples []Sample, results []Result) error {
	round := func(e entry) int { return e.row / stageRows }
	if slices.ContainsFunc(p.due, func(e entry) bool { return round(e) > 0 }) {
		slices.SortFunc(p.due, func(a, b entry) int { return cmp.Compare(round(a), round(b)) })
	}
	for due := p.due; len(due) > 0; {
		n, rows := 0, 0
		for ; n < len(due) && round(due[n]) == round(due[0]); n++ {
			rows = max(rows, due[n].row%stageRows+1)
		}
		if err := st.stepRound(p, due[:n], rows, samples, results); err != nil {
			return err
		}
		due = due[n:]
	}
	return nil
}

func (st *staging) stepRound(p *page, due []entry, rows int, samples []Sample, results []Result) error {
	block, width := st.resize(p, rows), len(p.wirings)
	for _, e := range due {
		block.In[e.row%stageRows*width+e.slot] = st.originOf(e.series).centre(samples[e.index].Value)
		block.Lengths[e.slot]++
		e.stepped, e.origin.Mark = true, ""
	}
	if err := p.stepBlock(context.Background(), *block); err != nil {
		return err
	}
	for _, e := range due {
		at := e.row%stageRows*width + e.slot
		r := Result{Out: block.Out[at], Score: block.Scores[at]}
		if block.ZScores != nil {
			r.Deviation, r.ZScore = block.Deviations[at], block.ZScores[at]
		}
		if block.Lower != nil {
			r.Lower, r.Upper = block.Lower[at], block.Upper[at]
		}
		if o, sample := st.originOf(e.series), samples[e.index].Value; o.Offset != 0 {
			if r.Out = o.restore(r.Out, sample); block.Lower != nil {
				r.Lower, r.Upper = o.restore(r.Lower, sample), o.restore(r.Upper, sample)
			}
		}
		results[e.index] = r
	}
	return nil
}

// resize returns a block of some rows for a page, in which every slot is idle.
func (st *staging) resize(p *page, rows int) *Block {
	b, width := &st.block, len(p.wirings)
	fit := func(parts ...*[]float32) {
		for _, values := range parts {
			*values = room.Resized(*values, rows*width)
		}
	}
	fit(&b.In, &b.Out, &b.Scores)
	if p.config.Job == Predict {
		fit(&b.Deviations, &b.ZScores)
	}
	if p.config.Coverage > 0 {
		fit(&b.Lower, &b.Upper)
	}
	b.Lengths = room.Resized(b.Lengths, width)
	clear(b.Lengths)
	return b
}

// Forecast is [Bank.Forecast] with a column for each of the named series.
func (f *Fleet) Forecast(ctx context.Context, rows int, names ...string) (all Forecast, err error) {
	err = f.useUnless(ctx, func() error {
		if all, err = f.config.newForecast(rows, len(names)); err != nil {
			return err
		}
		offset := func(column int) float64 { return f.series[names[column]].origin.Offset }
		defer all.restore(len(names), offset)
		return f.eachPage(names, func(p *page, slots, columns []int) error { return p.forecast(ctx, &all, slots, columns, offset) })
	})
	if err != nil {
		return Forecast{}, err
	}
	return all, nil
}
