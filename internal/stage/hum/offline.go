package hum

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
)

// offline holds what the stage has learned of a whole recording.
type offline struct {
	*Stage
	earlier   stage.Pass
	smoothers []*smoother         // nil until the first pass
	ffts      []*fourier.CmplxFFT // by worker
	waiting   []*stage.Frame      // those whose hum is not yet known, oldest first
}

// Offline returns a pass that removes the hum at zero phase. It leaves the stage ready to carry on live.
func (s *Stage) Offline(earlier stage.Pass) stage.Pass {
	o := &offline{Stage: s, earlier: earlier}
	return o.pass
}

func (o *offline) pass(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
	if o.smoothers == nil {
		if err := o.prime(ctx); err != nil {
			return err
		}
		if err := o.survey(ctx); err != nil {
			return err
		}
	}
	o.rewind()
	err := o.earlier(ctx, rows, func(f *stage.Frame) error {
		if f.AfterBreak {
			if err := o.finishStretch(visit); err != nil {
				return err
			}
		}
		o.measure(f, func(s *smoother, fft *fourier.CmplxFFT) { s.smooth(fft, false) })
		o.waiting = append(o.waiting, f.Clone())
		return o.release(visit)
	})
	if err != nil {
		return err
	}
	err = o.finishStretch(visit)
	for _, s := range o.smoothers {
		s.watch(func(int) bool { return false })
	}
	return err
}

// finishStretch visits all the frames that wait.
func (o *offline) finishStretch(visit func(*stage.Frame) error) error {
	o.eachChannel(func(worker, i int) { o.smoothers[i].smooth(o.ffts[worker], true) })
	return o.release(visit)
}

// prime locks each channel on to the hum as it is at the first row.
func (o *offline) prime(ctx context.Context) error {
	lead, rows, lengths := int64(leadFrames*o.design.frameRows), 0, make([]int, len(o.channels))
	err := o.earlier(ctx, lead, func(f *stage.Frame) error {
		rows += f.Rows()
		for i := range lengths {
			lengths[i] += f.Length(i)
		}
		return nil
	})
	if err = cmp.Or(err, room.Check(o.bytes(rows), "the rows that wait while hum is removed offline")); err != nil {
		return err
	}
	leads, err := o.readLeads(ctx, rows)
	if err != nil {
		return err
	}
	o.smoothers = make([]*smoother, len(o.channels))
	o.eachChannel(func(_, i int) {
		live := &o.channels[i]
		*live = newChannel(&o.design)
		o.smoothers[i] = newSmoother(&o.design, live, live.prime(&o.design, leads[i]))
		o.smoothers[i].short = lengths[i] < fewestSmoothedFrames*o.design.frameRows
	})
	for range o.workers() {
		o.ffts = append(o.ffts, fourier.NewCmplxFFT(4*o.smoothers[0].hop))
	}
	return nil
}

// readLeads returns each channel's samples in so many first rows, up to any break.
func (o *offline) readLeads(ctx context.Context, rows int) ([][]float32, error) {
	leads, broken := make([][]float32, len(o.channels)), false
	for i := range leads {
		leads[i] = make([]float32, 0, rows)
	}
	return leads, o.earlier(ctx, int64(rows), func(f *stage.Frame) error {
		broken = broken || f.AfterBreak
		for i := 0; i < len(leads) && !broken; i++ {
			for row := range f.Length(i) {
				leads[i] = append(leads[i], f.Input()[row*len(leads)+i])
			}
		}
		return nil
	})
}

// bytes is about what the passes hold for a lead of so many rows: the rows themselves, read twice,
// each harmonic's amplitudes and spectrum, and the channels twice.
func (o *offline) bytes(rows int) float64 {
	const bytesPerSample, bytesPerAmplitude = 8, 64
	amplitudes := rows / o.design.frameRows * len(o.design.orders)
	return float64(len(o.channels)) * (float64(bytesPerSample*rows+bytesPerAmplitude*amplitudes) + 2*o.channelBytes())
}

// survey finds the band of each harmonic in each channel.
func (o *offline) survey(ctx context.Context) error {
	o.rewind()
	err := o.earlier(ctx, stage.AllRows, func(f *stage.Frame) error {
		if f.AfterBreak {
			o.eachChannel(func(worker, i int) { o.smoothers[i].surveyShortStretch(o.ffts[worker]) })
		}
		o.measure(f, (*smoother).survey)
		return nil
	})
	if err == nil {
		o.eachChannel(func(worker, i int) { o.smoothers[i].endSurvey(o.ffts[worker]) })
	}
	return err
}

func (o *offline) rewind() {
	o.waiting = nil
	for _, s := range o.smoothers {
		s.rewind()
	}
}

// measure gives each smoother its part of a frame, and then has it use what it has measured.
func (o *offline) measure(f *stage.Frame, use func(*smoother, *fourier.CmplxFFT)) {
	o.begin(f)
	o.eachChannel(func(worker, i int) {
		if f.AfterBreak {
			o.channels[i].forgetPhase(&o.design)
			o.smoothers[i].startStretch()
		}
		o.smoothers[i].measure(f.Input()[i:], o.out[i:], len(o.channels), f.Length(i))
		use(o.smoothers[i], o.ffts[worker])
	})
}

// release visits each waiting frame whose hum is known.
func (o *offline) release(visit func(*stage.Frame) error) error {
	for len(o.waiting) > 0 && o.isReady(o.waiting[0]) {
		f := o.waiting[0]
		o.waiting = slices.Delete(o.waiting, 0, 1)
		o.begin(f)
		o.eachChannel(func(_, i int) {
			o.smoothers[i].subtract(f.Input()[i:], o.out[i:], len(o.channels), f.Length(i))
		})
		f.SetInput(o.out)
		if err := visit(f); err != nil {
			return err
		}
	}
	return nil
}

func (o *offline) isReady(f *stage.Frame) bool {
	for i, s := range o.smoothers {
		if !s.short && s.written+f.Length(i) > s.ready() {
			return false
		}
	}
	return true
}
