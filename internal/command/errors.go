package command

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job/setting"
)

func flagOf(field string) string { return "--" + setting.Flag(field) }

// InFlags rewords an error of package bank, which names fields, for someone who typed flags.
func InFlags(err error) error {
	wrong, ok := errors.AsType[*bank.SettingError](err)
	if !ok {
		return err
	}
	typed := *wrong
	if typed.Value == fmt.Sprint(bank.Off) {
		// What the bank calls Off was typed as 0.
		typed.Value = "0"
	}
	return errors.New(strings.Replace(err.Error(), wrong.Error(), typed.Describe(flagOf), 1))
}
