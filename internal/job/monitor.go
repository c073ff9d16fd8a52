package job

import (
	"slices"
	"sync"

	"github.com/rffbank/rffbank/recording"
)

// Monitor hears of a run as it goes. Its methods are called one at a time, though not all on one goroutine.
// Their text may quote a file's, control characters included.
type Monitor interface {
	// Note says what was assumed or chosen.
	Note(text string)
	// Warn says what the user must see. The Result lists these too.
	Warn(text string)
	// Progress gives the rows done, of a total that may be recording.Unknown.
	Progress(rows, total int64)
}

// journal keeps a run's warnings, and passes all on to a Monitor if there is one.
type journal struct {
	mutex    sync.Mutex
	monitor  Monitor
	warnings []string
}

func (j *journal) note(text string) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.monitor != nil {
		j.monitor.Note(text)
	}
}

// warn skips the lines that were given before.
func (j *journal) warn(lines ...string) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	for _, line := range lines {
		if slices.Contains(j.warnings, line) {
			continue
		}
		j.warnings = append(j.warnings, line)
		if j.monitor != nil {
			j.monitor.Warn(line)
		}
	}
}

func (j *journal) progress(rows, total int64) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.monitor != nil {
		j.monitor.Progress(rows, total)
	}
}

// describe passes on what the reader assumed of its input, and found wrong with it.
func (j *journal) describe(r *recording.Reader) {
	for _, note := range r.Info().Notes {
		j.note("note: " + note)
	}
	j.warn(r.Warnings()...)
}

func (j *journal) allWarnings() []string {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return slices.Clone(j.warnings)
}

// spell words a note or a warning that names flags, as the front end does.
func (r *Runner) spell(format string, args ...any) string {
	return r.spec.Read.Spelling.Sprintf(format, args...)
}
