package job

import (
	"cmp"
	"fmt"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/text/message"
)

// measurePaths has the file that is asked for of each measure of a prediction's error, or "".
func (t Task) measurePaths() [4]string { return [...]string{t.Deviations, t.ZScores, t.Lower, t.Upper} }

func (t Task) wantsMeasures() bool { return t.measurePaths() != [4]string{} }

// scoresPlane is the index of the scores in stage.Frame.Planes. They go into the list of events.
const scoresPlane = 1

// planePaths has the file that needs each of stage.Frame.Planes, or "".
func (s *Spec) planePaths() [len(stage.PlaneNames)]string {
	return [...]string{cmp.Or(s.Output, standardStream), s.Events, s.Deviations, s.ZScores, s.Lower, s.Upper}
}

// checkForecasting refuses the forecasts and measures that a task cannot give.
func (t Task) checkForecasting() error {
	switch {
	case t.Ahead < 0 || t.Ahead > backend.MaxAhead:
		return message.Errorf("--ahead is %d; it must be from 1 to %d", t.Ahead, backend.MaxAhead)
	case t.Ahead > 0 && t.Job != Predict:
		return fmt.Errorf("%s takes no Ahead; only predict does", t.Job)
	case t.Ahead > 0 && t.Deviations+t.ZScores != "":
		return message.Errorf("--ahead writes rows that have no samples yet, and so no --deviations or --z-scores; --lower and --upper bound them")
	case !t.wantsMeasures():
		return nil
	case t.Job != Predict && t.Job != Identify:
		return fmt.Errorf("%s writes no bounds, deviations or z-scores; only predict and identify do", t.Job)
	case t.Offline:
		return message.Errorf("--offline has seen the rows that it estimates, so its errors give no bounds, deviations or z-scores")
	}
	return nil
}

// checkCoverage takes the coverage that the run's bank has.
func (r *Runner) checkCoverage(coverage float64) error {
	switch bounds := r.spec.Lower+r.spec.Upper != ""; {
	case r.spec.wantsMeasures() && r.runsFree():
		return message.Errorf("with no --target there are no errors, and so no bounds, deviations or z-scores")
	case bounds && coverage == 0:
		return message.Errorf("--lower and --upper need --coverage, the share of the samples that they are to hold, such as 0.99")
	case !bounds && r.spec.Coverage != 0 && r.spec.stateDestination() == "" && r.spec.Output != "":
		return message.Errorf("--coverage has nowhere to go; name a file with --lower or --upper")
	}
	return nil
}
