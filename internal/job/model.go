package job

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job/checkpoint"
	"github.com/rffbank/rffbank/internal/stage/trigger"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// model is a run's bank. Close it when done.
type model struct {
	*bank.Bank
	// config has every default filled in. Its channels start with the reader's columns, and its filters
	// with those that were asked for. Any more are the checkpoint's, and absent from the input.
	config  bank.Config
	resumed bool
	// saveTo is where the state is to be saved, or empty.
	saveTo string
	// verdicts says, by channel, which ones the first rows showed to be no signal.
	verdicts map[int]trigger.Follower
}

const pairedByOrder = "the series of a long table are paired by their order of rows, not by time; check that they line up"

// startModel loads the bank in the checkpoint, if there is one and it suits the input, and otherwise makes one.
func (r *run) startModel() error {
	o, want := r.options, r.input.config
	saved, err := o.checkpoint().Read()
	if err != nil {
		return err
	}
	if saved == nil {
		r.warnOfRate()
	}
	if err := checkUlimit(*cmp.Or(saved, &want)); err != nil {
		return err
	}
	m := &model{resumed: saved != nil, saveTo: o.stateDestination()}
	if m.resumed {
		m.Bank, err = o.checkpoint().Resume(want, *saved, r.input.Info())
	} else {
		m.Bank, err = bank.New(want)
	}
	if err != nil {
		return err
	}
	m.config = m.Config()
	m.verdicts = checkpoint.TakeVerdicts(&m.config)
	r.model = m

	r.describe(r.input.Reader)
	if r.input.Info().Long && len(m.config.Filters[0].Inputs) > 0 {
		r.warn(pairedByOrder)
	}
	r.note("backend: " + describeBackend(m.Info()))
	if !m.resumed {
		return nil
	}
	r.note(fmt.Sprintf("resumed: %s, after %s", o.State, phrase.Count(m.Samples(), "row")))
	kept := len(m.config.Filters)
	if o.AddNew {
		added, err := checkpoint.Newcomers(want, *saved)
		if err != nil {
			return errors.Join(err, m.Close())
		}
		kept -= added.Channels
		if added.Channels > 0 {
			r.note("note: new to the checkpoint: " + phrase.Names(added.Names))
		}
	}
	if kept < len(saved.Filters) && m.saveTo == o.State {
		m.saveTo = ""
		r.warn(fmt.Sprintf("this run uses %d of the %d filters in %s, so it leaves that file as it is; give --save-state FILE to keep what they learn",
			kept, len(saved.Filters), o.State))
	}
	return nil
}

func (r *run) warnOfRate() {
	c := &r.input.config
	if c.Rate != 0 && c.Algorithm != bank.RFFKLMS && c.Algorithm != bank.RFFMC && c.Algorithm != bank.KLMS {
		r.warn("--rate is the step size of rffklms, rffmc and klms; for samples a second, give --sample-rate")
	}
}

func describeBackend(info bank.Info) string {
	text := fmt.Sprintf("%s (%s)", info.Backend, info.Detail)
	if info.Reason != "" {
		text += "; no GPU: " + info.Reason
	}
	return text
}
