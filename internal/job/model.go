package job

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/signalfile"
	"github.com/rffbank/rffbank/internal/trigger"
)

// Model is a job's bank. Close it when done.
type Model struct {
	*bank.Bank
	// Config has every default filled in. Its channels start with the reader's columns, and its filters
	// with those that were asked for. Any more are the checkpoint's, and absent from the input.
	Config bank.Config
	// Resumed is set if the bank came from a checkpoint.
	Resumed bool
	// SaveTo is where the state is to be saved, or empty.
	SaveTo string

	// verdicts says, by channel, which ones the first rows showed to be no signal.
	verdicts map[int]trigger.Verdict
}

// Start returns the bank in the checkpoint, if there is one and it agrees with want, and otherwise a new one.
func (o *Options) Start(want bank.Config, r *signalfile.Reader, console *Console) (*Model, error) {
	saved, err := o.readCheckpoint()
	if err != nil {
		return nil, err
	}
	if a := want.Algorithm; saved == nil && want.Rate != 0 && a != bank.RFFKLMS && a != bank.RFFMC && a != bank.KLMS {
		console.Warn("--rate is the step size of rffklms, rffmc and klms; for samples a second, give --sample-rate")
	}
	m := &Model{Resumed: saved != nil, SaveTo: o.stateDestination()}
	if m.Resumed {
		m.Bank, err = o.resume(want, *saved, r.Info())
	} else {
		m.Bank, err = bank.New(want)
		err = InFlags(err)
	}
	if err != nil {
		return nil, err
	}
	m.Config = m.Bank.Config()
	m.verdicts = takeVerdicts(&m.Config)

	for _, note := range r.Info().Notes {
		console.Note("note: " + note)
	}
	if r.Info().Long && len(m.Config.Filters[0].Inputs) > 0 {
		console.Warn("the series of a long table are paired by their order of rows, not by time; check that they line up")
	}
	console.Note("backend: " + describeBackend(m.Info()))
	if !m.Resumed {
		return m, nil
	}
	console.Note(fmt.Sprintf("resumed: %s, after %s", o.State, quantity(m.Samples(), "row")))
	if len(m.Config.Filters) < len(saved.Filters) && m.SaveTo == o.State {
		m.SaveTo = ""
		console.Warn(fmt.Sprintf("this run uses %d of the %d filters in %s, so it leaves that file as it is; give --save-state FILE to keep what they learn",
			len(m.Config.Filters), len(saved.Filters), o.State))
	}
	return m, nil
}

// saveAfter writes the checkpoint, if one is wanted and the job's other files met no error. It comes last,
// so that no failure leaves the state ahead of the output.
func (m *Model) saveAfter(err error) error {
	if err == nil && m.SaveTo != "" {
		err = m.SaveFile(m.SaveTo)
	}
	switch {
	case err == nil:
		return nil
	case m.SaveTo == "":
		return fmt.Errorf("%w (the output is whole)", err)
	}
	return fmt.Errorf("%w (the output is whole, and the state is not saved)", err)
}

func describeBackend(info bank.Info) string {
	text := fmt.Sprintf("%s (%s)", info.Backend, info.Detail)
	if info.Reason != "" {
		text += "; no GPU: " + info.Reason
	}
	return text
}

func quantity(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(min(n, 2)), noun, "")
}
