package bank

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/stage/subbands"
)

// Path is a long way from the Inputs of Cancel to its targets, such as a room's echo. The inputs are read from Delay
// to Delay+Lags−1 rows before each row, and each of the two may be up to 16,384. Delay is negative if the inputs lag
// their echo. The signals are cut into frequencies every Hop rows, which defaults to 8 ms at the SampleRate, or 128.
type Path = subbands.Path

// Latency is how many rows late the output is, where a block has no Next. So many zeros come first.
// It is 0 unless the bank has a Path.
func (b *Bank) Latency() int {
	if !b.config.hasPath() {
		return 0
	}
	return b.config.Path.Latency()
}

func (c *Config) hasPath() bool { return c.Path != Path{} }

// fillInPath gives Cancel a path if its Lags are too many for one filter, and checks any that it has.
func (c *Config) fillInPath() error {
	var first Filter
	if len(c.Filters) > 0 {
		first = c.Filters[0]
	}
	lags, inputs := cmp.Or(first.Lags, c.Lags), len(first.Inputs)
	if !c.hasPath() && c.Job == Cancel && subbands.IsLong(inputs, lags) {
		if err := (&Settings{Lags: lags}).checkRanges(); err != nil {
			return err
		}
		c.Path.Lags = lags
	}
	if !c.hasPath() {
		return nil
	}
	c.Path = c.Path.WithHop(inputs, c.SampleRate)
	return cmp.Or(c.TakesPath(), c.Path.Check(inputs))
}

// TakesPath returns nil if the configuration could have a Path, and otherwise what stands in the way.
func (c *Config) TakesPath() error {
	if c.Job != Cancel || len(c.Filters) == 0 || len(c.Filters[0].Inputs) == 0 {
		return errors.New("only the cancel job takes a Path, and its filters need Inputs")
	}
	refuse := func(field string) error {
		return &SettingError{Field: field, problem: fmt.Sprintf("a long path runs on Kalman filters in subbands, which take no $%s; leave it out, or give fewer $Lags", field)}
	}
	switch {
	case c.Textbook:
		return refuse("Textbook")
	case c.Array:
		return refuse("Array")
	case c.Delay != 0:
		return refuse("Delay")
	}
	targets, inputs := map[int]bool{}, c.Filters[0].Inputs
	for _, f := range c.Filters {
		if !slices.Equal(f.Inputs, inputs) || f.Taps != nil || targets[f.Target] || len(slices.Compact(slices.Sorted(slices.Values(inputs)))) < len(inputs) {
			return errors.New("the filters of a long path each need a target of their own, the same Inputs with none twice, and no Taps")
		}
		targets[f.Target] = true
		given := settings.Or(f.Settings, c.Settings)
		if given.Lags, given.Seed = 0, 0; given.Algorithm == Kalman {
			given.Algorithm = ""
		}
		for _, s := range settings {
			if !s.In(&given).IsZero() {
				return refuse(s.Name)
			}
		}
	}
	return nil
}

// pathDesign has no candidates, so the filters' stage passes on what the subbands leave.
func pathDesign(given Settings, p pattern) (design, error) {
	given.Algorithm = Kalman
	return design{Settings: given, pattern: p, arbiter: arbiter.Pass}, given.checkRanges()
}

func (p *plan) subbandPlan() subbands.Plan {
	return subbands.Plan{Path: p.config.Path, Channels: p.config.Channels, References: p.wirings[0].Inputs, Microphones: p.targets()}
}

// chosenOnPath is Chosen for a bank with a Path.
func (b *Bank) chosenOnPath() (chosen []Chosen, err error) {
	err = b.use(func() error {
		for i := range b.wirings {
			chosen = append(chosen, Chosen{Nothing: !find[*subbands.Stage](b.stages).Cancels(i)})
			if !chosen[i].Nothing {
				chosen[i].Settings, chosen[i].Path = Settings{Algorithm: Kalman, Lags: b.config.Path.Lags}, b.config.Path
			}
		}
		return nil
	})
	return chosen, err
}
