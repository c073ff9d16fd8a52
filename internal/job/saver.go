package job

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording"
)

// checkSaveEvery refuses an interval that a run cannot save at.
func (s *Spec) checkSaveEvery() error {
	switch {
	case s.SaveEvery == 0:
		return nil
	case s.SaveEvery < 0:
		return message.Errorf("--save-every is %v; it must be above 0, such as 30s or 5m", s.SaveEvery)
	case s.stateDestination() == "":
		return message.Errorf("--save-every has no checkpoint to save; name one with --state, and leave out --freeze")
	case s.Offline:
		return message.Errorf("--offline goes over the recording several times, and has no state to save until the end; leave out --save-every")
	}
	return nil
}

// saver writes a run's checkpoint: at the end, and with Options.SaveEvery as it goes.
type saver struct {
	// path is empty if nothing is to be saved.
	path  string
	files *memory.Arrays
	save  func(io.Writer) error
	// ticks is nil without an interval.
	ticks <-chan time.Time
	// writing is nil, or gets the result of the save in progress.
	writing chan error
	// rows are those of the run that the last good save has.
	rows int64
}

func (r *Runner) newSaver(output *recording.Writer) *saver {
	s := &saver{path: r.spec.stateDestination(), files: r.spec.Read.Arrays}
	s.save = func(w io.Writer) error {
		if err := r.mark(output); err != nil {
			return err
		}
		return r.Save(w)
	}
	if m := r.channels(); m != nil {
		s.path = m.saveTo
	}
	switch {
	case s.path == "" || r.spec.SaveEvery == 0:
	case r.spec.Output == standardStream:
		s.ticks = time.Tick(r.spec.SaveEvery)
	default:
		r.warn(r.spell("--save-every waits for the end, when the output file appears, so that the checkpoint never gets ahead of it; to save as you go, write to standard output"))
	}
	return s
}

// tick begins a save of a runner's state, unless the file has that or is still being written.
// The caller may step again at once. A failure is only warned of, since the next save may succeed.
func (s *saver) tick(r *Runner) {
	rows := r.rows
	if s.writing != nil {
		select {
		case err := <-s.writing:
			s.writing = nil
			if err != nil {
				s.rows = 0
				r.warn(r.spell("--save-every: %v; the run goes on", err))
			}
		default:
			return
		}
	}
	if rows == s.rows {
		return
	}
	s.rows, s.writing = rows, make(chan error, 1)
	begun := make(chan struct{})
	begin := sync.OnceFunc(func() { close(begun) })
	go func() {
		defer begin()
		s.writing <- s.write(begin)
	}()
	<-begun
}

// write calls begin once later steps can no longer enter the checkpoint.
func (s *saver) write(begin func()) error {
	file, err := s.files.Create(s.path)
	if err != nil {
		return err
	}
	defer file.Abort()
	if err := s.save(announced{file, begin}); err != nil {
		return fmt.Errorf("saving the checkpoint: %w", err)
	}
	return file.Commit()
}

// announced calls a function before each write.
type announced struct {
	io.Writer
	announce func()
}

func (a announced) Write(p []byte) (int, error) {
	a.announce()
	return a.Writer.Write(p)
}

// wait returns once no save is in progress. A failure no longer matters, since the run is at its end.
func (s *saver) wait() {
	if s.writing != nil {
		<-s.writing
		s.writing = nil
	}
}

// saveAfter writes the last checkpoint, if one is wanted and the job's other files met no error. It comes last,
// so that no failure leaves the state ahead of the output.
func (s *saver) saveAfter(err error) error {
	s.wait()
	if err == nil && s.path != "" {
		err = s.write(func() {})
	}
	switch {
	case err == nil:
		return nil
	case s.path == "":
		return fmt.Errorf("%w (the output is whole)", err)
	}
	return fmt.Errorf("%w (the output is whole, and the state is not saved)", err)
}
