package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
)

// ErrInterrupted is within the error of a run whose context ended before its input did.
var ErrInterrupted = interrupt.ErrInterrupted

// Run passes a spec's input through a runner into its files. They appear whole or not at all, and the checkpoint comes last.
//
// If ctx ends first, or the input is a pipe that fails, Run keeps the rows done so far with the state that
// goes with them. It then returns both their Result and an error. After any other error the Result is nil.
func Run(ctx context.Context, s Spec) (*Result, error) {
	if err := cmp.Or(s.checkOffline(), s.checkSaveEvery()); err != nil {
		return nil, err
	}
	if err := s.files(s.Task).Check(); err != nil {
		return nil, err
	}
	if path := s.stateDestination(); path != "" && !s.Read.Arrays.IsOutput(path) {
		unlock, err := atomicfile.Lock(path)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	s.Read.Live = s.mayBeLive()
	in, err := s.openToStep(ctx)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	if s.Offline && in.Piped() {
		return nil, errOfflinePipe
	}
	// With no checkpoint, no later run can ask for a forecast.
	in.config.NoForecasts = s.Ahead == 0 && s.stateDestination() == ""
	if err := in.surveyFile(ctx, &s); err != nil {
		return nil, err
	}
	r, err := newRunner(&s, in)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.runToFiles(ctx)
}

// mayBeLive reports whether someone may be waiting for the output, and no other file needs the series side by side.
func (s *Spec) mayBeLive() bool {
	for _, path := range s.measurePaths() {
		if path != "" && !recording.TakesLiveRows(path, "") {
			return false
		}
	}
	sideBySide := s.Report != "" || s.Events != "" || s.Array || s.Offline || s.Mains != 0 || s.Ahead > 0
	return s.Output == standardStream && recording.TakesLiveRows(s.Output, s.Write.Format) && !sideBySide
}

func (r *Runner) runToFiles(ctx context.Context) (*Result, error) {
	out, err := createOutputs(r)
	if err != nil {
		return nil, err
	}
	defer out.abort()
	saver := r.newSaver(out.files[0].Writer)
	defer saver.wait()

	var cut error
	if r.spec.Offline {
		err = r.runOffline(ctx, out.write)
	} else {
		if m := r.channels(); m != nil && (!r.input.Piped() && !r.spec.Live || m.Latency() > 0) {
			// Nobody is waiting for the rows of a file, and those of a long path would otherwise come out late.
			r.lookahead = m.Lookahead()
		}
		cut, err = (&pipeline{Runner: r, write: out.write, saver: saver}).flow(ctx)
	}
	interrupted := errors.Is(cut, ErrInterrupted)
	switch {
	case err != nil:
		return nil, err
	case r.rows == 0 && interrupted:
		return nil, interrupt.ErrNothingWritten
	case r.rows == 0 && (cut != nil || !r.forecastsFromState()):
		return nil, cmp.Or(cut, errNoSamples)
	case cut != nil && !interrupted && !r.input.Piped():
		// A file can be mended and read again.
		return nil, cut
	}

	r.warn(r.input.Warnings()...)
	if err := out.commit(cut != nil); err != nil {
		return nil, err
	}
	result, err := out.result()
	if err := saver.saveAfter(err); err != nil {
		return nil, err
	}
	if result.State = saver.path; cut != nil {
		return result, fmt.Errorf("%w; %s", cut, r.describePart(result.Output))
	}
	return result, nil
}

// forecastsFromState reports whether there is a forecast to make even if the checkpoint has had every row of the input.
func (r *Runner) forecastsFromState() bool { return r.spec.Ahead > 0 && r.Samples() > 0 }

// describePart says what was kept of a run that ended early, in the file that it names.
func (r *Runner) describePart(output string) string {
	text := "the output has the first " + phrase.Count(r.rows, "row")
	if r.spec.Ahead > 0 {
		text = "the forecast follows the first " + phrase.Count(r.rows, "row")
	}
	if output != r.spec.Output {
		text += fmt.Sprintf(", and is %s so that %s stays as it was", output, r.spec.Output)
	}
	return text
}
