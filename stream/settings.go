package stream

import (
	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job/settingsfile"
)

// ReadSettings returns the bank that a file from rffbank tune describes, ready for [bank.New] or [bank.NewFleet].
// Its Names give the order of its channels: the file's inputs or references, and then a target for each filter.
func ReadSettings(path string) (bank.Config, error) { return settingsfile.Config(path) }
