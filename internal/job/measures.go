package job

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/job/pipeline"
	"github.com/rffbank/rffbank/recording"
)

// measurePaths has the file that is asked for of each measure, or "".
func (t Task) measurePaths() [pipeline.MeasureCount]string {
	return [...]string{pipeline.Deviations: t.Deviations, pipeline.ZScores: t.ZScores, pipeline.Lower: t.Lower, pipeline.Upper: t.Upper}
}

func (t Task) wantsMeasures() bool { return t.measurePaths() != [pipeline.MeasureCount]string{} }

// checkForecasting refuses the forecasts and measures that a task cannot give.
func (t Task) checkForecasting() error {
	switch {
	case t.Ahead < 0 || t.Ahead > backend.MaxAhead:
		return fmt.Errorf("--ahead is %d; it must be from 1 to %d", t.Ahead, backend.MaxAhead)
	case t.Ahead > 0 && t.Job != Predict:
		return fmt.Errorf("%s takes no Ahead; only predict does", t.Job)
	case t.Ahead > 0 && t.Deviations+t.ZScores != "":
		return errors.New("--ahead writes rows that have no samples yet, and so no --deviations or --z-scores; --lower and --upper bound them")
	case !t.wantsMeasures():
		return nil
	case t.Job != Predict && t.Job != Identify:
		return fmt.Errorf("%s writes no bounds, deviations or z-scores; only predict and identify do", t.Job)
	case t.Offline:
		return errors.New("--offline has seen the rows that it estimates, so its errors give no bounds, deviations or z-scores")
	}
	return nil
}

// checkCoverage takes the coverage that the run's bank has.
func (r *run) checkCoverage(coverage float64) error {
	switch bounds := r.task.Lower+r.task.Upper != ""; {
	case r.task.wantsMeasures() && r.runsFree():
		return errors.New("with no --target there are no errors, and so no bounds, deviations or z-scores")
	case bounds && coverage == 0:
		return errors.New("--lower and --upper need --coverage, the share of the samples that they are to hold, such as 0.99")
	case !bounds && r.options.Coverage != 0 && r.options.stateDestination() == "":
		return errors.New("--coverage has nowhere to go; name a file with --lower or --upper")
	}
	return nil
}

// measureFiles has a writer for each measure that is wanted, and otherwise nil.
type measureFiles [pipeline.MeasureCount]*recording.Writer

// create takes the options of the run's output, whose shape the files have.
func (f *measureFiles) create(r *run, write recording.WriteOptions) (err error) {
	write.Format, write.ReadBack = "", false
	for k, path := range r.task.measurePaths() {
		if path == "" {
			continue
		}
		if f[k], err = recording.Create(path, r.input.Reader, write); err != nil {
			return err
		}
	}
	return nil
}

// each stops at the first error.
func (f *measureFiles) each(use func(measure int, w *recording.Writer) error) error {
	for k, w := range f {
		if w == nil {
			continue
		}
		if err := use(k, w); err != nil {
			return err
		}
	}
	return nil
}

// commit adds what the files could not hold to the warnings of a report.
func (f *measureFiles) commit(t Task, report *recording.Report) error {
	return f.each(func(k int, w *recording.Writer) error {
		written, err := w.Commit()
		for _, warning := range written.Warnings {
			if !slices.Contains(report.Warnings, warning) {
				report.Warnings = append(report.Warnings, t.measurePaths()[k]+": "+warning)
			}
		}
		return err
	})
}

func (f *measureFiles) abort() {
	for _, w := range f {
		if w != nil {
			w.Abort()
		}
	}
}
