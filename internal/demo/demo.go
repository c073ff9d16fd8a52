// Package demo damages generated signals and runs the command's jobs on them. Since it knows what the
// signals were, it can say exactly what was gained.
package demo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/internal/signalfile"
)

// Run predicts and cleans with the options' filters and runtime, writes the report of the prediction,
// and prints the errors.
func Run(ctx context.Context, o job.Options, report string, console *job.Console) error {
	kinds := kinds()
	channels := record(kinds)
	input := table(channels)
	do := func(t job.Task, console *job.Console) ([]float32, *job.Result, error) {
		var raw bytes.Buffer
		o.Input, o.Read = "-", signalfile.Options{Format: signalfile.CSV, Stdin: strings.NewReader(input)}
		o.Output, o.Write = "-", signalfile.WriteOptions{Stdout: &raw}
		result, err := job.Do(ctx, t, &o, console)
		if err != nil {
			return nil, nil, err
		} else if result.Interrupted {
			return nil, nil, job.ErrInterrupted
		}
		out := make([]float32, rows*len(channels))
		return out, result, binary.Read(&raw, binary.LittleEndian, out)
	}
	predicted, prediction, err := do(job.Task{Job: job.Predict, Report: report, Title: "the demo's damaged signals"}, console)
	if err != nil {
		return err
	}
	cleaned, _, err := do(job.Task{Job: job.Clean}, &job.Console{Err: io.Discard})
	if err != nil {
		return err
	}

	r := result{Info: prediction.Info, Rows: rows, channels: len(channels)}
	if report != "" {
		if r.Report, err = filepath.Abs(report); err != nil {
			return fmt.Errorf("locating the report: %w", err)
		}
	}
	for i, k := range kinds {
		r.Signals = append(r.Signals, measure(k.name, channels, i*perKind, cleaned, predicted, cmp.Or(o.Settings.Lags, 8)))
	}
	return console.Result(r)
}
