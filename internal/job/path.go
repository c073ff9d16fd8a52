package job

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/subbands"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// pathSurvey gathers rows of a cancel job, to see where the path from its references lies.
type pathSurvey struct {
	subbands.Survey
	rows []float32
	// echo is what the rows before those have shown, if found.
	echo  subbands.Echo
	found bool
}

// newPathSurvey returns nil if the input is not one to survey.
func (in *input) newPathSurvey() *pathSurvey {
	s := subbands.Survey{
		Channels: in.width(), References: in.wiring.inputs, Microphones: in.wiring.targets, Rate: in.Info().Rate, Lags: in.config.Lags,
	}
	if in.config.Job != Cancel || len(s.References) == 0 || s.Rows() == 0 {
		return nil
	}
	return &pathSurvey{Survey: s, rows: make([]float32, 0, in.atMost(s.Rows())*s.Channels)}
}

// add reports whether the survey is then full.
func (s *pathSurvey) add(f *stage.Frame) (full bool) {
	s.rows = append(s.rows, f.In[:min(len(f.In), cap(s.rows)-len(s.rows))]...)
	return len(s.rows) == cap(s.rows)
}

// look adds what the gathered rows show, and drops them.
func (s *pathSurvey) look() {
	switch echo, found := s.Find(s.rows); {
	case found && s.found:
		s.echo = s.Joined(s.echo, echo)
	case found:
		s.echo, s.found = echo, true
	}
	s.rows = s.rows[:0]
}

// surveyFile reads a file a second time, if a new bank could follow the path that it shows. The first rows are enough,
// unless it is a sound.
func (in *input) surveyFile(ctx context.Context, s *Spec) error {
	if in.Piped() || in.config.TakesPath() != nil {
		return nil
	}
	if saved, err := s.checkpoint().Read(); saved != nil || err != nil {
		return err
	}
	if in.survey = in.newPathSurvey(); in.survey == nil {
		return nil
	}
	again, err := s.openToStep(ctx)
	if err != nil {
		return err
	}
	defer again.Close()
	survey, rows := in.survey, in.survey.Rows()
	if survey.IsSound() {
		rows = math.MaxInt32
	}
	// What is wrong with the input is for the run itself to report.
	_ = again.readFirst(ctx, rows, func(f *stage.Frame) error {
		if survey.add(f) {
			survey.look()
		}
		if survey.echo.Reached {
			return io.EOF
		}
		return nil
	})
	survey.look()
	return nil
}

// suitPath suits a new bank's configuration to the path that a survey shows. Without one, as on a pipe, the rows
// are surveyed as they pass.
func (r *Runner) suitPath() {
	c, survey := &r.input.config, r.input.survey
	isLong := subbands.IsLong(len(r.input.wiring.inputs), c.Lags)
	if isLong {
		c.SampleRate = r.input.Info().Rate
	}
	if isLong && r.input.Piped() {
		// Subbands take their units as they go, so the first rows need wait no longer than the rest. That is enough to show a trigger.
		r.window = min(r.window, bank.Path{Lags: c.Lags}.WithHop(len(r.input.wiring.inputs), c.SampleRate).Latency())
	}
	if r.input.survey = nil; survey == nil {
		r.survey = r.input.newPathSurvey()
		return
	}
	switch echo := survey.echo; {
	case !survey.found || echo.Reached && !isLong:
	case echo.Peak < 0 && !r.spec.Offline:
		r.warn(r.spell(comesEarly, r.rowsAndTime(-echo.Peak)))
	case echo.IsShort() && c.Lags == 0:
		c.Lags = echo.Last + 1
		r.note(fmt.Sprintf("path: the references arrive %s late, so the filters read %d lags", r.rowsAndTime(echo.Peak), c.Lags))
	default:
		c.Path = survey.PathOf(echo)
	}
}

// allowForPath gives a piece of the input the rows that a survey needs, and those that the path that it finds may wait for.
func (in *input) allowForPath(l *Layout) {
	if in.config.TakesPath() != nil {
		return
	}
	references, survey := len(in.wiring.inputs), in.newPathSurvey()
	if survey != nil {
		l.Calibrate = max(l.Calibrate, survey.Rows())
	}
	if survey != nil || subbands.IsLong(references, in.config.Lags) {
		l.Lookahead = max(l.Lookahead, bank.Path{Lags: subbands.MaxLags}.WithHop(references, in.Info().Rate).Latency())
	}
}

const comesEarly = "the echo comes %s before its reference, so it cannot be cancelled as the rows come; give --offline, with a file"

// watchPath adds a frame to the survey of rows that are already being stepped. Nil ends the input.
func (r *Runner) watchPath(f *stage.Frame) {
	survey := r.survey
	if survey == nil || f != nil && !survey.add(f) {
		return
	}
	r.survey = nil
	survey.look()
	switch echo := survey.echo; {
	case !survey.found || echo.Reached:
	case echo.Peak < 0:
		r.warn(r.spell(comesEarly, r.rowsAndTime(-echo.Peak)))
	default:
		r.warn(r.spell("the references arrive %s late, and the filters' lags do not reach all of that path; give --lags %d",
			r.rowsAndTime(echo.Peak), survey.LagsFor(echo)))
	}
}

// announcePath says what a bank with a long path reads, and how long its output waits.
func (r *Runner) announcePath(path bank.Path) {
	if path != (bank.Path{}) {
		r.note(fmt.Sprintf("path: lags %d to %d, in subbands; latency %s", path.Delay, path.Delay+path.Lags-1, r.rowsAndTime(path.Latency())))
	}
}

func (r *Runner) rowsAndTime(rows int) string {
	text := phrase.Count(rows, "row")
	if rate := r.input.Info().Rate; rate > 0 {
		text += fmt.Sprintf(" (%.1f ms)", 1000*float64(rows)/rate)
	}
	return text
}

// pathBlockRows is the length of a block for a long path. A block waits whole for the rows that follow it, so those
// of a pipe are short. Those of a file are long, since a filter in a subband steps only once in a hop.
func (r *Runner) pathBlockRows() int {
	const perLatency, latencies = 32, 8
	if r.input.Piped() {
		return (r.Latency() + 1) / perLatency
	}
	return latencies * r.Latency()
}

// Latency is how many rows late the output is, if no frame waits.
func (r *Runner) Latency() int { return r.channels().Latency() }
