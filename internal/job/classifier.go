package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/signalfile"
)

// Classifier is the task of classify. Its features are Options.Channels.
type Classifier struct {
	// Labels is the CH list of the label columns. Without it, a frozen bank predicts those it was trained on.
	Labels string
	// Classes is nil, or the two classes of every label column.
	Classes []string
	// Scores writes the scores, whose signs are the classes, in place of labels.
	Scores bool
	// Report is a file to write, or empty.
	Report string
}

// Open opens the features and labels, and describes the bank for them. Close the reader when done.
func (t Classifier) Open(ctx context.Context, o *Options) (*signalfile.Reader, bank.Config, error) {
	saved, err := o.readCheckpoint()
	if err == nil {
		err = t.check(o, saved)
	}
	if err != nil {
		return nil, bank.Config{}, err
	}
	known := labelsOf(saved)
	read := o.Read
	read.Select, read.Labels, read.Text.Series = []string{o.Channels}, t.Labels, cmp.Or(read.Text.Series, "none")
	read.Classes = func(channel string) []string {
		if i := slices.Index(known.names, channel); i >= 0 {
			return known.classes[i]
		}
		return t.Classes
	}
	// A sparse file need not mention the last features that the bank was trained on.
	if format, _ := signalfile.FormatOf(o.Input, read.Format); format == signalfile.LIBSVM && saved != nil && o.Channels == "" {
		read.Width = cmp.Or(read.Width, len(saved.Filters[0].Inputs))
	}

	r, err := Open(ctx, o.Input, read)
	if errors.Is(err, signalfile.ErrNoChannel) && o.Freeze && o.Input != standardStream && listsNames(t.Labels, known.names) {
		// The command that trained a model also applies it to a file without labels.
		read.Labels = ""
		r, err = Open(ctx, o.Input, read)
	}
	if err != nil {
		return nil, bank.Config{}, err
	}
	w, err := wireLabels(r, read.Labels, saved)
	if err != nil {
		r.Close()
		return nil, bank.Config{}, err
	}
	config, err := o.Config(r, bank.Classify, w)
	if err != nil {
		r.Close()
		return nil, config, err
	}
	for _, target := range w.Targets {
		channel := r.Info().Channels[target]
		if i := slices.Index(known.names, channel.Name); i >= 0 {
			config.Names[target] = saved.Names[known.channels[i]]
		} else {
			config.Names[target] = joinClasses(channel.Name, channel.Classes)
		}
	}
	return r, config, nil
}

func (t Classifier) check(o *Options, saved *bank.Config) error {
	switch {
	case t.Labels == "" && !o.Freeze:
		return errors.New("classify needs --label to learn from; only --freeze works without one")
	case t.Classes != nil && (len(t.Classes) != 2 || slices.Contains(t.Classes, "") || signalfile.CompareLabels(t.Classes[0], t.Classes[1]) == 0):
		return fmt.Errorf("--classes is %q; it must be two different labels, such as ok,fault", strings.Join(t.Classes, ","))
	case saved == nil:
		return nil
	case saved.Job != bank.Classify:
		return o.refusal(fmt.Errorf("it was saved by %s, not classify", command(*saved)))
	}
	for _, classes := range labelsOf(saved).classes {
		if t.Classes != nil && slices.CompareFunc(classes, t.Classes, signalfile.CompareLabels) != 0 {
			return o.refusal(difference("--classes", strings.Join(classes, ","), strings.Join(t.Classes, ",")))
		}
	}
	return nil
}

// wireLabels makes every column that is not a label a feature. With no list, the wiring is left to the
// checkpoint, unless the input has its label columns, which are then targets whose cells go unread.
func wireLabels(r *signalfile.Reader, labels string, saved *bank.Config) (w Wiring, err error) {
	columns := names(r)
	if labels != "" {
		if w.Targets, err = r.Columns(labels); err != nil {
			return w, err
		}
	} else if len(columns) > len(saved.Filters[0].Inputs) {
		for _, name := range labelsOf(saved).names {
			if i := slices.Index(columns, name); i >= 0 {
				w.Targets = append(w.Targets, i)
			}
		}
	}
	if w.Inputs = unlisted(w.Targets, len(columns)); len(w.Inputs) == 0 {
		return w, errors.New("no column of numbers is left as a feature; check --label and --channels")
	}
	return w, nil
}
