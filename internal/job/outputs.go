package job

import (
	"cmp"
	"context"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/fileio/sheet"
	"github.com/rffbank/rffbank/internal/job/checkpoint"
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/recording"
)

// outputs are the files of a run, but for its checkpoint.
type outputs struct {
	*Runner
	// files has the output, and then a file for each other plane that is wanted.
	files []planeFile
	// events is nil if not wanted.
	events *sheet.File
	// page is where the report goes, or empty.
	page    string
	written int64
	// report is that of the output, once it is committed.
	report recording.Report
	// ended says that the last row has been written.
	ended bool
}

type planeFile struct {
	*recording.Writer
	// plane indexes stage.Frame.Planes.
	plane int
	path  string
}

func createOutputs(r *Runner) (_ *outputs, err error) {
	o := &outputs{Runner: r, page: r.spec.Report}
	defer func() {
		if err != nil {
			o.abort()
		}
	}()
	write := r.writeOptions()
	for plane, path := range r.spec.planePaths() {
		if path == "" || plane == scoresPlane {
			continue
		}
		write.Offsets = r.offsetsOf(plane)
		w, err := recording.Create(path, r.input.Reader, write)
		if err != nil {
			return nil, err
		}
		o.files = append(o.files, planeFile{w, plane, path})
		// The other files have the output's shape, and each its own format.
		write.Format, write.ReadBack = "", false
	}
	return o, o.startEvents()
}

// writeOptions says which columns the output has.
func (r *Runner) writeOptions() recording.WriteOptions {
	write, m := r.spec.Write, r.channels()
	write.Columns, write.Names, write.Classes = nil, nil, nil
	switch {
	case m == nil:
	case r.spec.Job == Classify:
		labels := checkpoint.LabelsOf(&m.config)
		if write.Names = labels.Names; !r.spec.Scores {
			write.Classes = labels.Classes
		}
	case len(r.input.wiring.targets) == 0:
		write.Names, write.ReadBack = m.names, true
	default:
		write.Columns, write.ReadBack, write.Ahead = m.targets, true, r.spec.Ahead
	}
	return write
}

// offsetsOf is nil for a plane that holds sizes or classes, and not levels.
func (r *Runner) offsetsOf(plane int) []float64 {
	var f stage.Frame
	switch m, is := r.channels(), f.Planes()[plane]; {
	case r.spec.Job == Classify || is != &f.Out && is != &f.Lower && is != &f.Upper:
		return nil
	case m == nil:
		return []float64{0} // Each series has its own.
	default:
		return m.offsets()
	}
}

// write puts a frame in the files, and has it scored.
func (o *outputs) write(f *stage.Frame, from *recording.Block) error {
	o.written += int64(f.Rows())
	o.progress(o.written, o.input.Info().Rows)
	put := func() error {
		for _, file := range o.files {
			if err := file.Write(from, *f.Planes()[file.plane]); err != nil {
				return err
			}
		}
		return nil
	}
	measure := func() error { return cmp.Or(o.listChanges(f, from), o.Score(f, from)) }

	switch {
	case o.spec.Job == Classify && !o.spec.Scores:
		err := measure()
		for i, score := range f.Out {
			f.Out[i] = float32(summary.ClassOf(score))
		}
		return cmp.Or(err, put())
	case o.files[0].Quantises() || f.Damage != nil:
		// What is measured is the output as written, clipped and rounded. Only written rows can be annotated.
		return cmp.Or(put(), measure())
	}
	var group errgroup.Group
	group.Go(put)
	group.Go(measure)
	return group.Wait()
}

func (o *outputs) writeAhead() error {
	// Like a block that has been read, the forecast is finished even if the run was interrupted.
	forecast, err := o.Forecast(context.Background(), o.spec.Ahead)
	if err != nil {
		return err
	}
	f := stage.Frame{Out: forecast.Out, Lower: forecast.Lower, Upper: forecast.Upper}
	for _, file := range o.files {
		if err := file.WriteAhead(*f.Planes()[file.plane]); err != nil {
			return err
		}
	}
	return nil
}

// commit gives the files their names. Those of a run that ended early replace no file: they go beside it.
func (o *outputs) commit(early bool) error {
	if o.spec.Ahead > 0 {
		if err := o.writeAhead(); err != nil {
			return err
		}
	}
	if err := o.endEvents(); err != nil {
		return err
	}
	if early {
		o.spareOldFiles()
	}
	var warned []string
	for k, file := range o.files {
		report, err := file.Commit()
		if err != nil {
			return err
		}
		if k == 0 {
			o.report, warned = report, report.Warnings
			o.warn(warned...)
		}
		for _, warning := range report.Warnings {
			if !slices.Contains(warned, warning) {
				o.warn(file.path + ": " + warning)
			}
		}
	}
	if o.events == nil {
		return nil
	}
	return o.events.Commit()
}

func (o *outputs) spareOldFiles() {
	for k, file := range o.files {
		o.files[k].path = file.Spare()
	}
	if o.events != nil {
		o.events.Spare()
	}
	if o.page != "" {
		o.page = atomicfile.SpareName(o.page)
	}
}

// result describes the run, and writes its report if one is wanted.
func (o *outputs) result() (*Result, error) {
	result, err := o.Result()
	if err != nil {
		return nil, err
	}
	result.Output, result.Losses = o.files[0].path, o.report.Losses
	if o.spec.Ahead == 0 {
		// A step of time may have had no row.
		result.Rows = o.report.Rows
	}
	if o.page == "" {
		return result, nil
	}
	m := o.channels()
	return result, o.spec.Read.Arrays.WriteWhole(o.page, func(w io.Writer) error { return m.scores.writeReport(w, m.reportHeading()) })
}

// abort discards the files, unless they were committed.
func (o *outputs) abort() {
	for _, file := range o.files {
		file.Abort()
	}
	if o.events != nil {
		o.events.Abort()
	}
}
