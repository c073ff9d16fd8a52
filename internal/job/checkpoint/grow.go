package checkpoint

import (
	"bytes"
	"io"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/text/message"
)

// Newcomers returns a bank for the channels of want that the checkpoint lacks, which may have none. They get the
// settings that its filters share. If those differ, they get what was asked for.
func Newcomers(want, saved bank.Config) (bank.Config, error) {
	readsOthers := func(f bank.Filter) bool { return len(f.Inputs)+len(f.Taps) > 0 }
	if saved.Array || slices.ContainsFunc(saved.Filters, readsOthers) || slices.ContainsFunc(want.Filters, readsOthers) {
		return bank.Config{}, message.Errorf("--add-new is for channels that each stand alone, with no --array, --ref or --input")
	}
	known := make(map[string]bool, len(saved.Names))
	for _, name := range saved.Names {
		known[name] = true
	}
	shared := saved.Filters[0].Settings
	alike := !slices.ContainsFunc(saved.Filters, func(f bank.Filter) bool { return f.Settings != shared })

	c := saved
	c.Names, c.Origins, c.Filters, c.Runtime = nil, nil, nil, bank.Runtime{Backend: bank.CPU, Threads: 1}
	for _, f := range want.Filters {
		if known[want.Names[f.Target]] {
			continue
		}
		s := settings.Or(f.Settings, want.Settings)
		if alike && f.Settings == (bank.Settings{}) {
			s = settings.Or(s, shared)
		}
		c.Filters = append(c.Filters, bank.Filter{Target: len(c.Names), Settings: s})
		c.Names = append(c.Names, want.Names[f.Target])
	}
	c.Channels = len(c.Names)
	return c, nil
}

// grow returns a checkpoint with new filters for what it lacks of want, and its configuration. Close it when done.
func grow(file io.Reader, want, saved bank.Config) (io.ReadCloser, bank.Config, error) {
	c, err := Newcomers(want, saved)
	if err != nil || c.Channels == 0 {
		return io.NopCloser(file), saved, err
	}
	b, err := bank.New(c)
	if err != nil {
		return nil, saved, err
	}
	defer b.Close()
	var added bytes.Buffer
	if err := b.Save(&added); err != nil {
		return nil, saved, err
	}

	saved.Filters = slices.Clip(saved.Filters)
	for _, f := range b.Config().Filters {
		f.Target += saved.Channels
		saved.Filters = append(saved.Filters, f)
	}
	saved.Channels, saved.Names = saved.Channels+c.Channels, slices.Concat(saved.Names, c.Names)
	merged, w := io.Pipe()
	go func() { w.CloseWithError(bank.Merge(w, file, &added)) }()
	return merged, saved, nil
}
