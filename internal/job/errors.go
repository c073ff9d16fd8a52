package job

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/rffbank/rffbank/bank"
)

// ErrInterrupted is the error of a job whose context ended before its input did.
var ErrInterrupted = errors.New("interrupted")

var (
	errNothingWritten    = fmt.Errorf("%w; nothing was written", ErrInterrupted)
	errOnlyOutputStreams = errors.New(`only -o can be "-"; give the other outputs file names`)
)

var (
	fieldName = regexp.MustCompile(`(?:setting |field )?\b(Algorithm|Features|Lags|Bandwidth|Forget|Gamma|Ridge|Rate|` +
		`Threshold|Spacing|MinError|Horizon|Delay|Backend|InstructionSet|Threads|Devices)\b`)
	wordStart = regexp.MustCompile(`[A-Z]`)
)

// InFlags rewords an error of package bank, which names fields, for someone who typed flags.
func InFlags(err error) error {
	if err == nil {
		return nil
	}
	// What the bank calls Off was typed as 0.
	text := strings.ReplaceAll(err.Error(), fmt.Sprintf(" is %d;", bank.Off), " is 0;")
	return errors.New(fieldName.ReplaceAllStringFunc(text, func(match string) string {
		field := fieldName.FindStringSubmatch(match)[1]
		return "-" + strings.ToLower(wordStart.ReplaceAllString(field, "-$0"))
	}))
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
