package command

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rffbank/rffbank/bank"
)

func TestTheBanksErrorsNameFlags(t *testing.T) {
	for want, config := range map[string]bank.Config{
		"--min-error is 1e+09;":       {Settings: bank.Settings{Algorithm: bank.KRMC, MinError: 1e9}},
		"--ridge is 0;":               {Settings: bank.Settings{Algorithm: bank.QKRLS, Ridge: bank.Off}},
		"lower --lags":                {Settings: bank.Settings{Features: 3}},
		`--instruction-set is "mmx";`: {Runtime: bank.Runtime{Backend: bank.CPU, InstructionSet: "mmx"}},
	} {
		config.Channels = 1
		_, err := bank.New(config)
		assert.ErrorContains(t, InFlags(err), want)
	}
}
