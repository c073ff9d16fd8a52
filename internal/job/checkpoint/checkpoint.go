// Package checkpoint fits a saved bank to the recording and the settings of a new run.
package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording"
)

// Request is what a run asks of its checkpoint.
type Request struct {
	// Path is the checkpoint to resume from, or empty.
	Path string
	// Files is nil, or may have the checkpoint in memory.
	Files *memory.Arrays
	// Frozen and SavedElsewhere each need the checkpoint to exist.
	Frozen, SavedElsewhere bool
	// Chosen is set if the user listed the channels.
	Chosen bool
	// AddNew admits channels that the checkpoint lacks.
	AddNew bool
	// SeedGiven and DelayGiven mark settings for which zero is a value like any other.
	SeedGiven, DelayGiven bool
}

// Read returns the checkpoint's configuration, or nil if the run starts afresh.
func (r Request) Read() (*bank.Config, error) {
	if r.AddNew && r.Frozen {
		return nil, message.Errorf("--add-new starts filters that have yet to learn, and --freeze learns nothing; give only one of them")
	}
	if r.Path == "" {
		if r.Frozen {
			return nil, message.Errorf("--freeze uses a trained bank; name its checkpoint with --state")
		}
		return nil, nil
	}
	file, err := r.Files.Open(r.Path)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && r.Frozen:
		return nil, message.Errorf("--freeze uses a trained bank, and %s does not exist; make it by running once without --freeze", r.Path)
	case missing && r.SavedElsewhere:
		return nil, message.Errorf("%s does not exist; to start a new bank, give only one of --state and --save-state", r.Path)
	case missing:
		return nil, nil
	case err != nil:
		return nil, err
	}
	defer file.Close()
	saved, err := bank.ReadConfig(file)
	if err != nil {
		return nil, r.Refusal(err)
	}
	if saved.Names == nil {
		return nil, r.Refusal(errors.New("its channels have no names to match the input's by; set Config.Names in the program that saves it"))
	}
	return &saved, nil
}

// Resume loads the part of the checkpoint that the input is for, with its channels in the input's order.
func (r Request) Resume(want, saved bank.Config, input recording.Info) (*bank.Bank, error) {
	file, err := r.Files.Open(r.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := io.NopCloser(file)
	if r.AddNew {
		if content, saved, err = grow(file, want, saved); err != nil {
			return nil, r.Refusal(err)
		}
		defer content.Close()
	}
	channels, err := r.match(want, saved, input)
	if err != nil {
		return nil, r.Refusal(err)
	}
	options := bank.LoadOptions{Runtime: want.Runtime, Channels: channels, Coverage: want.Coverage}
	if want.Roles != nil {
		options.Roles = make([]bank.Role, len(channels))
		copy(options.Roles, want.Roles)
	}
	b, err := bank.Load(content, options)
	if err != nil {
		return nil, fmt.Errorf("cannot resume from %s: %w", r.Path, err)
	}
	return b, nil
}

// ResumeFleet loads all of the checkpoint as a fleet. want has the checkpoint's channels.
func (r Request) ResumeFleet(want, saved bank.Config, input recording.Info) (*bank.Fleet, error) {
	if _, err := r.match(want, saved, input); err != nil {
		return nil, r.Refusal(err)
	}
	file, err := r.Files.Open(r.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	f, err := bank.NewFleet(bank.Config{
		Job: saved.Job, Horizon: saved.Horizon, Textbook: saved.Textbook, FixedScale: saved.FixedScale,
		Coverage: cmp.Or(want.Coverage, saved.Coverage), Runtime: want.Runtime,
	})
	if err != nil {
		return nil, err
	}
	if err := f.Load(file); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot resume from %s: %w", r.Path, err), f.Close())
	}
	return f, nil
}

// Refusal is the error of a checkpoint that does not suit the run.
func (r Request) Refusal(err error) error {
	return message.Errorf("cannot resume from %s: %w. The file is unchanged; to start afresh, give --state a new name", r.Path, err)
}
