package message_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/text/message"
)

func TestFieldsAreSpelledAndTheUsersTextIsNot(t *testing.T) {
	inner := message.Errorf("no column is %q; give --time-column %[1]q, or %s", "a --b-c", message.Field("series-column"))
	err := fmt.Errorf("%s: %w", "--my-file", errors.Join(message.Errorf("--ref: %w", inner), fs.ErrClosed))

	assert.Equal(t, err.Error(), message.Flags.Explain(err))
	assert.Equal(t, "--my-file: `ref`: no column is \"a --b-c\"; give `time_column` \"a --b-c\", or `series_column`\nfile already closed",
		message.Keywords.Explain(err))
	assert.ErrorIs(t, err, inner)
}

func TestTheBanksErrorsNameFields(t *testing.T) {
	_, err := bank.New(bank.Config{Channels: 1, Settings: bank.Settings{Algorithm: bank.KRMC, MinError: 1e9}})
	assert.Contains(t, message.Flags.Explain(err), "--min-error is 1e+09;")
	assert.Contains(t, message.Keywords.Explain(err), "`min_error` is 1e+09;")

	_, err = bank.New(bank.Config{Channels: 1, Settings: bank.Settings{Features: 3}})
	assert.Contains(t, message.Flags.Explain(err), "lower --lags")
}
