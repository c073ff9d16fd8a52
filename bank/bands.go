package bank

import (
	"fmt"
)

func (c *Config) checkCoverage() error {
	const least, most = 0.01, 0.9999
	switch {
	case c.Coverage == 0:
		return nil
	case c.Job != Predict:
		return &SettingError{Field: "Coverage", problem: fmt.Sprintf("the %s job takes no $Coverage", c.Job)}
	case !(c.Coverage >= least && c.Coverage <= most):
		return &SettingError{"Coverage", fmt.Sprint(c.Coverage), fmt.Sprintf("it is a share of the samples, from %v to %v", least, most)}
	}
	return nil
}
