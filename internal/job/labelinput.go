package job

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/job/checkpoint"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording"
)

// openLabelled opens the features and labels of Classify.
func (s *Spec) openLabelled(ctx context.Context) (*input, error) {
	saved, err := s.checkpoint().Read()
	if err == nil {
		err = s.checkLabels(saved)
	}
	if err != nil {
		return nil, err
	}
	known := checkpoint.LabelsOf(saved)
	read := s.Read
	read.Select, read.Labels, read.Table.Series = []string{s.Channels}, s.Targets, cmp.Or(read.Table.Series, "none")
	read.Classes = func(channel string) []string {
		if i := slices.Index(known.Names, channel); i >= 0 {
			return known.Classes[i]
		}
		return s.Classes
	}
	// A sparse file need not mention the last features that the bank was trained on.
	if saved != nil && s.Channels == "" {
		read.Features = len(saved.Filters[0].Inputs)
	}

	wire := func(r *recording.Reader) (wiring, error) { return wireLabels(r, read.Labels, saved) }
	in, err := s.openWired(ctx, read, wire)
	if s.mayReopenWithoutTargets(err) && listsNames(s.Targets, known.Names) {
		read.Labels = ""
		in, err = s.openWired(ctx, read, wire)
	}
	if err != nil {
		return nil, err
	}
	for _, target := range in.wiring.targets {
		channel := in.Info().Channels[target]
		if i := slices.Index(known.Names, channel.Name); i >= 0 {
			in.config.Names[target] = saved.Names[known.Channels[i]]
		} else {
			in.config.Names[target] = checkpoint.JoinClasses(channel.Name, channel.Classes)
		}
	}
	return in, nil
}

func (s *Spec) checkLabels(saved *bank.Config) error {
	switch {
	case s.Targets == "" && !s.Freeze:
		return message.Errorf("classify needs --label to learn from; only --freeze works without one")
	case s.Classes != nil && (len(s.Classes) != 2 || slices.Contains(s.Classes, "") || cell.CompareLabels(s.Classes[0], s.Classes[1]) == 0):
		return message.Errorf("--classes is %q; it must be two different labels, such as ok,fault", strings.Join(s.Classes, ","))
	case saved == nil:
		return nil
	case saved.Job != bank.Classify:
		return s.checkpoint().Refusal(fmt.Errorf("it was saved by %s, not classify", checkpoint.JobOf(*saved)))
	}
	for _, classes := range checkpoint.LabelsOf(saved).Classes {
		if s.Classes != nil && slices.CompareFunc(classes, s.Classes, cell.CompareLabels) != 0 {
			return s.checkpoint().Refusal(checkpoint.Difference("classes", strings.Join(classes, ","), strings.Join(s.Classes, ",")))
		}
	}
	return nil
}

// wireLabels makes every column that is not a label a feature. With no list, the wiring is left to the
// checkpoint, unless the input has its label columns, which are then targets whose cells go unread.
func wireLabels(r *recording.Reader, labels string, saved *bank.Config) (w wiring, err error) {
	columns := names(r)
	if labels != "" {
		if w.targets, err = r.Columns(labels); err != nil {
			return w, err
		}
	} else if len(columns) > len(saved.Filters[0].Inputs) {
		for _, name := range checkpoint.LabelsOf(saved).Names {
			if i := slices.Index(columns, name); i >= 0 {
				w.targets = append(w.targets, i)
			}
		}
	}
	w.inputs = pick.Others(w.targets, len(columns))
	if len(w.inputs) == 0 {
		return w, message.Errorf("no column of numbers is left as a feature; check --label and --channels")
	}
	return w, nil
}

// signLabels turns the codes of the label columns into ±1, or into NaN where they are not read as labels.
func (in *input) signLabels(rows []float32) {
	if in.config.Job != Classify {
		return
	}
	channels := in.Info().Channels
	for row := range slices.Chunk(rows, len(channels)) {
		for _, c := range in.wiring.targets {
			if row[c] = 2*row[c] - 1; channels[c].Classes == nil {
				row[c] = float32(math.NaN())
			}
		}
	}
}
