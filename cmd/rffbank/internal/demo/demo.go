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

	"github.com/rffbank/rffbank/recording"
	"github.com/rffbank/rffbank/stream"
)

// Run predicts and cleans with the options' filters and runtime, writes the reports of the prediction and the array,
// and returns the errors.
func Run(ctx context.Context, o stream.Options, report string) (fmt.Stringer, error) {
	monitor := o.Monitor
	kinds := kinds()
	channels := record(kinds)
	do := func(channels []channel, t stream.Task, monitor stream.Monitor) ([]float32, *stream.Result, error) {
		var raw bytes.Buffer
		o.Input, o.Read = "-", recording.Options{Format: "csv", Stdin: strings.NewReader(table(channels))}
		o.Output, o.Write = "-", recording.WriteOptions{Stdout: &raw}
		o.Monitor, o.Channels = monitor, listEach(channels)
		result, err := stream.Run(ctx, t, o)
		if err != nil {
			return nil, nil, err
		}
		out := make([]float32, rows*len(channels))
		return out, result, binary.Read(&raw, binary.LittleEndian, out)
	}
	predicted, prediction, err := do(channels, stream.Task{Job: stream.Predict, Report: report, Title: "the demo's damaged signals"}, monitor)
	if err != nil {
		return nil, err
	}
	cleaned, _, err := do(channels, stream.Task{Job: stream.Clean}, nil)
	if err != nil {
		return nil, err
	}
	array := recordArray()
	alone, _, err := do(array, stream.Task{Job: stream.Clean}, nil)
	if err != nil {
		return nil, err
	}
	repairing := stream.Task{Job: stream.Clean, Array: true, Title: "the demo's damaged array"}
	if report != "" {
		repairing.Report = strings.TrimSuffix(report, filepath.Ext(report)) + "-array" + filepath.Ext(report)
	}
	repaired, _, err := do(array, repairing, nil)
	if err != nil {
		return nil, err
	}

	r := result{Info: prediction.Backend, Rows: rows, channels: len(channels), Repairs: measureRepairs(array, alone, repaired)}
	if report != "" {
		if r.Report, err = filepath.Abs(report); err != nil {
			return nil, fmt.Errorf("locating the report: %w", err)
		}
		r.ArrayReport = filepath.Join(filepath.Dir(r.Report), filepath.Base(repairing.Report))
	}
	for i, k := range kinds {
		r.Signals = append(r.Signals, measure(k.name, channels, i*perKind, cleaned, predicted, cmp.Or(o.Settings.Lags, 8)))
	}
	return r, nil
}
