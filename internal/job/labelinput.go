package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job/checkpoint"
	"github.com/rffbank/rffbank/internal/job/pipeline"
	"github.com/rffbank/rffbank/internal/pick"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/recording"
)

// openLabelled opens the features and labels of Classify.
func (t Task) openLabelled(ctx context.Context, o *Options) (*input, error) {
	saved, err := o.checkpoint().Read()
	if err == nil {
		err = t.checkLabels(o, saved)
	}
	if err != nil {
		return nil, err
	}
	known := checkpoint.LabelsOf(saved)
	read := o.Read
	read.Select, read.Labels, read.Table.Series = []string{o.Channels}, t.Targets, cmp.Or(read.Table.Series, "none")
	read.Classes = func(channel string) []string {
		if i := slices.Index(known.Names, channel); i >= 0 {
			return known.Classes[i]
		}
		return t.Classes
	}
	// A sparse file need not mention the last features that the bank was trained on.
	if format, _ := recording.FormatOf(o.Input, read.Format); format == "libsvm" && saved != nil && o.Channels == "" {
		read.Width = cmp.Or(read.Width, len(saved.Filters[0].Inputs))
	}

	wire := func(r *recording.Reader) (wiring, error) { return wireLabels(r, read.Labels, saved) }
	in, err := t.openWired(ctx, o, read, wire)
	if o.mayReopenWithoutTargets(err) && listsNames(t.Targets, known.Names) {
		read.Labels = ""
		in, err = t.openWired(ctx, o, read, wire)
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

func (t Task) checkLabels(o *Options, saved *bank.Config) error {
	switch {
	case t.Targets == "" && !o.Freeze:
		return errors.New("classify needs --label to learn from; only --freeze works without one")
	case t.Classes != nil && (len(t.Classes) != 2 || slices.Contains(t.Classes, "") || cell.CompareLabels(t.Classes[0], t.Classes[1]) == 0):
		return fmt.Errorf("--classes is %q; it must be two different labels, such as ok,fault", strings.Join(t.Classes, ","))
	case saved == nil:
		return nil
	case saved.Job != bank.Classify:
		return o.checkpoint().Refusal(fmt.Errorf("it was saved by %s, not classify", checkpoint.JobOf(*saved)))
	}
	for _, classes := range checkpoint.LabelsOf(saved).Classes {
		if t.Classes != nil && slices.CompareFunc(classes, t.Classes, cell.CompareLabels) != 0 {
			return o.checkpoint().Refusal(checkpoint.Difference("--classes", strings.Join(classes, ","), strings.Join(t.Classes, ",")))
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
		return w, errors.New("no column of numbers is left as a feature; check --label and --channels")
	}
	return w, nil
}

// prepareLabels returns the Prepare of a pipeline that classifies. It turns the targets' codes into ±1,
// or into NaN where they are not read as labels.
func prepareLabels(r *recording.Reader, targets []int) func(b *recording.Block, in []float32) error {
	channels := r.Info().Channels
	return func(b *recording.Block, in []float32) error {
		err := pipeline.PadWithMissing(b, in)
		for row := range slices.Chunk(in, len(in)/b.Rows) {
			for _, c := range targets {
				row[c] = 2*row[c] - 1
				if c < len(channels) && channels[c].Classes == nil {
					row[c] = float32(math.NaN())
				}
			}
		}
		return err
	}
}
