package checkpoint

import (
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/job/setting"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// compare returns the first difference between a checkpoint and what was asked for explicitly.
// channels gives the saved index of each of want's channels.
func (r Request) compare(want, saved bank.Config, channels []int) error {
	switch {
	case want.Textbook && !saved.Textbook:
		return message.Errorf("it was saved without --textbook")
	case want.Array && !saved.Array:
		return message.Errorf("it was saved without --array")
	case want.FixedScale && !saved.FixedScale:
		return message.Errorf("it was saved without --fixed-scale")
	case want.Mains != 0 && (want.Mains != saved.Mains || want.SampleRate != saved.SampleRate):
		return message.Errorf("it was not saved with --mains %g at %g samples a second", want.Mains, want.SampleRate)
	case r.DelayGiven && want.Delay != saved.Delay:
		return Difference("delay", saved.Delay, want.Delay)
	case want.Horizon != 0 && want.Horizon != saved.Horizon:
		return Difference("horizon", saved.Horizon, want.Horizon)
	}

	filterOf := make(map[int]*bank.Filter, len(saved.Filters))
	for i, f := range saved.Filters {
		if filterOf[f.Target] != nil {
			return fmt.Errorf("it has several filters for %q, and this command runs one a channel", saved.Names[f.Target])
		}
		filterOf[f.Target] = &saved.Filters[i]
	}
	for _, f := range want.Filters {
		target, inputs := channels[f.Target], pick.At(channels, f.Inputs)
		old := filterOf[target]
		if old == nil {
			return fmt.Errorf("%q is an input or reference in it, not a target", saved.Names[target])
		}
		if !slices.Equal(old.Inputs, inputs) {
			return fmt.Errorf("its filter for %q reads %s, not %s",
				saved.Names[target], phrase.Names(pick.At(saved.Names, old.Inputs)), phrase.Names(pick.At(saved.Names, inputs)))
		}
		if err := compareSettings(f.Settings, want.Settings, old.Settings); err != nil {
			return err
		}
		if r.SeedGiven && want.Seed != old.Seed {
			return Difference("seed", old.Seed, want.Seed)
		}
	}
	return nil
}

// compareSettings checks a filter's own settings, and where it has none the bank's, against the saved ones.
func compareSettings(own, shared, saved bank.Settings) error {
	if saved.Algorithm == bank.Linear {
		// It ignores the number of features that it is given.
		own.Features = saved.Features
	}
	given := settings.Or(own, shared)
	// Only the flag can ask for a seed, since zero is one like any other.
	given.Seed = 0
	for _, s := range settings {
		switch {
		case s.In(&given).IsZero() || s.In(&given).Equal(s.In(&saved)):
		case s.In(&saved).IsZero():
			return message.Errorf("it was saved without %s; leave it, or --settings, out to carry on as it was", message.FieldOf(s.Name))
		default:
			return Difference(message.FieldOf(s.Name), s.Spell(&saved), s.Spell(&given))
		}
	}
	return nil
}

// Difference is the error of a setting that contradicts the checkpoint.
func Difference[T string | int | uint64](field message.Field, saved, given T) error {
	return message.Errorf("it has %s %v, not %v; leave it, or --settings, out to keep that", field, saved, given)
}

var settings = setting.TableOf[bank.Settings]()
