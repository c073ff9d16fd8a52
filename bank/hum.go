package bank

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/stage/hum"
)

func (p *plan) checkMains() error {
	c := &p.config
	hasCandidates := func(d design) bool { return len(d.candidates) > 0 }
	switch {
	case c.Mains == 0:
		return nil
	case c.Job != Cancel:
		return &SettingError{Field: "Mains", problem: fmt.Sprintf("the %s job takes no $Mains", c.Job)}
	case !(c.SampleRate > 0):
		return &SettingError{Field: "SampleRate", problem: "$Mains needs the $SampleRate"}
	case !(c.Mains >= hum.LowestFrequency*c.SampleRate && c.Mains < c.SampleRate/2):
		return &SettingError{"Mains", fmt.Sprint(c.Mains), fmt.Sprintf("at a $SampleRate of %g it must be at least %g and under %g",
			c.SampleRate, hum.LowestFrequency*c.SampleRate, c.SampleRate/2)}
	case slices.ContainsFunc(p.designs, hasCandidates) && slices.ContainsFunc(p.designs, func(d design) bool { return !hasCandidates(d) }):
		return errors.New("some filters have Inputs and some have none; with Mains, give all of them Inputs, or none")
	case c.Delay > 0 && !hasCandidates(p.designs[0]):
		return &SettingError{Field: "Delay", problem: "the filters have no Inputs, which $Delay needs"}
	}
	return nil
}
