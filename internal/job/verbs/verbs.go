// Package verbs carries out a request, for the command and for the C interface alike.
// A result prints as text for a terminal, and encodes as the JSON that the manual promises.
package verbs

import (
	"context"
	"fmt"

	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/internal/job/request"
)

// standardStream is the path that stands for standard input or output.
const standardStream = "-"

// Do carries out a request, which must have a Monitor. A job that ends early with rows to keep returns both
// a result and an error.
func Do(ctx context.Context, r request.Request) (fmt.Stringer, error) {
	heard := &listener{Monitor: r.Monitor, warnings: []string{}}
	r.Monitor = heard
	switch {
	case r.Verb.Is(request.Jobs):
		return run(ctx, r.Spec, heard)
	case r.Verb.Is(request.Tunes):
		return search(ctx, r, heard)
	case r.Verb == request.Info:
		return describe(ctx, r.Input, r.Read)
	case r.Verb == request.Convert:
		return convert(ctx, r.Options, heard)
	case r.Verb == request.Export:
		return export(r)
	case r.Verb == request.Merge:
		return merge(r)
	}
	return nil, fmt.Errorf("only the command has %v", r.Verb)
}

// listener is a Monitor that keeps the warnings for the result. They are never nil, so JSON always has a list.
type listener struct {
	job.Monitor
	warnings []string
}

func (l *listener) Warn(text string) {
	l.warnings = append(l.warnings, text)
	l.Monitor.Warn(text)
}

func run(ctx context.Context, s job.Spec, heard *listener) (fmt.Stringer, error) {
	done, err := job.Run(ctx, s)
	if done == nil {
		return nil, err
	}
	return ResultOf(s, done, err != nil, heard.warnings), err
}
