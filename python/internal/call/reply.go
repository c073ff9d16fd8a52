package call

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
	"sync"
	"syscall"

	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording"
)

// Reply is what rffbank_reply returns.
type Reply struct {
	Notes      []string                 `json:"notes,omitempty"`
	Warnings   []string                 `json:"warnings,omitempty"`
	Error      *Error                   `json:"error,omitempty"`
	Result     fmt.Stringer             `json:"result,omitempty"`
	Table      string                   `json:"table,omitempty"`
	Outputs    map[string]memory.Output `json:"outputs,omitempty"`
	Input      *recording.Info          `json:"input,omitempty"`
	Layout     *job.Layout              `json:"layout,omitempty"`
	Bank       *Opened                  `json:"bank,omitempty"`
	Samples    int64                    `json:"samples,omitempty"`
	HasOffsets bool                     `json:"has_offsets,omitempty"`
}

// Error is a failure, with what another language needs to choose its exception.
type Error struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
	Errno   int    `json:"errno"`
}

var errInternal = errors.New("a fault in rffbank")

// catch turns a panic into an error, when it is deferred.
func catch(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("%w: %v\n%s", errInternal, fault, debug.Stack())
	}
}

// Explain describes an error of the call, or returns nil for none.
func (c *Call) Explain(err error) *Error {
	if err == nil {
		return nil
	}
	e := &Error{Kind: "value", Message: message.Printable(c.asked.spelling().Explain(err))}
	_, reading := errors.AsType[*fs.PathError](err)
	_, writing := errors.AsType[*atomicfile.Error](err)
	errno, _ := errors.AsType[syscall.Errno](err)
	if errno == 0 && errors.Is(err, fs.ErrNotExist) {
		errno = syscall.ENOENT
	}
	switch {
	case errors.Is(err, errInternal):
		e.Kind = "internal"
	case errors.Is(err, memory.ErrNoRoom):
		e.Kind = "memory"
	case reading || writing || errno != 0:
		e.Kind, e.Errno = "file", int(errno)
	}
	return e
}

// Progress is how much of a total is done.
type Progress struct{ Done, Total int64 }

// listener is a job.Monitor that keeps what it hears.
type listener struct {
	mutex    sync.Mutex
	reply    Reply
	progress Progress
}

func (l *listener) change(edit func(*Reply)) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	edit(&l.reply)
}

func (l *listener) Note(text string) {
	l.change(func(r *Reply) { r.Notes = append(r.Notes, message.Line(text)) })
}

func (l *listener) Warn(text string) {
	l.change(func(r *Reply) { r.Warnings = append(r.Warnings, message.Line(text)) })
}

func (l *listener) result(result fmt.Stringer) {
	l.change(func(r *Reply) {
		r.Result = result
		if scores, ok := result.(interface{ Table() string }); ok {
			r.Table = message.Printable(scores.Table())
		}
	})
}

func (l *listener) Progress(done, total int64) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.progress = Progress{done, total}
}

func (l *listener) progressSoFar() Progress {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.progress
}

func (l *listener) replySoFar() Reply {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.reply
}
