// Package demo damages generated signals and runs the command's jobs on them. Since it knows what the
// signals were, it can say exactly what was gained.
package demo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rffbank/rffbank/internal/command"
	"github.com/rffbank/rffbank/recording"
	"github.com/rffbank/rffbank/stream"
)

// Run predicts and cleans with the options' filters and runtime, writes the report of the prediction,
// and prints the errors.
func Run(ctx context.Context, o stream.Options, report string, console *command.Console) error {
	kinds := kinds()
	channels := record(kinds)
	input := table(channels)
	do := func(t stream.Task, monitor stream.Monitor) ([]float32, *stream.Result, error) {
		var raw bytes.Buffer
		o.Input, o.Read = "-", recording.Options{Format: "csv", Stdin: strings.NewReader(input)}
		o.Output, o.Write = "-", recording.WriteOptions{Stdout: &raw}
		o.Monitor = monitor
		result, err := stream.Run(ctx, t, o)
		if err != nil {
			return nil, nil, err
		}
		out := make([]float32, rows*len(channels))
		return out, result, binary.Read(&raw, binary.LittleEndian, out)
	}
	predicted, prediction, err := do(stream.Task{Job: stream.Predict, Report: report, Title: "the demo's damaged signals"}, console)
	if err != nil {
		return err
	}
	cleaned, _, err := do(stream.Task{Job: stream.Clean}, nil)
	if err != nil {
		return err
	}

	r := result{Info: prediction.Backend, Rows: rows, channels: len(channels)}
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
