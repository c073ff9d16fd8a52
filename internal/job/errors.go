package job

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/setting"
)

// ErrInterrupted is the error of a job whose context ended before its input did.
var ErrInterrupted = errors.New("interrupted")

var (
	errNothingWritten    = fmt.Errorf("%w; nothing was written", ErrInterrupted)
	errOnlyOutputStreams = errors.New(`only -o can be "-"; give the other outputs file names`)
)

// settings is the table of the bank's settings, each of which is also a flag and a key of the settings file.
var settings = setting.TableOf[bank.Settings]()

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
	context, _ := strings.CutSuffix(err.Error(), wrong.Error())
	return errors.New(context + typed.Describe(flagOf))
}

// abridge joins names for a message, which must stay readable at thousands of channels.
func abridge(names []string) string {
	const shown = 6
	quoted := make([]string, min(len(names), shown))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%q", names[i])
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-shown)
	}
	return strings.Join(quoted, ", ")
}
