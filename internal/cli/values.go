package cli

import (
	"fmt"
	"math"
	"strconv"

	"github.com/alecthomas/kong"

	"github.com/rffbank/rffbank/bank"
)

// To the bank a zero means "the default", so these types refuse a zero that was typed, or turn it into
// bank.Off. They stay zero only when their flag is absent.
type (
	// count is a whole number from 1 up.
	count int
	// positive is a number above 0.
	positive float64
	// optional is a positive number, or 0 for none.
	optional float64
)

// rowCount is a whole number from 0 up.
type rowCount int

// list is names or indices joined by commas. A repeated flag adds to it.
type list string

func (l *list) Decode(ctx *kong.DecodeContext) error {
	var more string
	if err := ctx.Scan.PopValueInto("list", &more); err != nil {
		return err
	}
	if *l != "" {
		*l += ","
	}
	*l += list(more)
	return nil
}

func (c *count) Decode(ctx *kong.DecodeContext) error {
	n, err := wholeNumber(ctx, 1)
	*c = count(n)
	return err
}

func (c *rowCount) Decode(ctx *kong.DecodeContext) error {
	n, err := wholeNumber(ctx, 0)
	*c = rowCount(n)
	return err
}

func (p *positive) Decode(ctx *kong.DecodeContext) error {
	text, v := number(ctx)
	if *p = positive(v); v > 0 {
		return nil
	}
	return fmt.Errorf("got %q; it must be a number above 0", text)
}

func (o *optional) Decode(ctx *kong.DecodeContext) error {
	switch text, v := number(ctx); {
	case v > 0:
		*o = optional(v)
	case v == 0:
		*o = bank.Off
	default:
		return fmt.Errorf("got %q; it must be a number above 0, or 0 for none", text)
	}
	return nil
}

func wholeNumber(ctx *kong.DecodeContext, least int64) (int64, error) {
	text := word(ctx)
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil && n == math.MaxInt32 {
		return 0, fmt.Errorf("got %q, which is too large", text)
	}
	if err != nil || n < least {
		return 0, fmt.Errorf("got %q; it must be a whole number from %d up", text, least)
	}
	return n, nil
}

// number returns NaN for a word that is no finite number.
func number(ctx *kong.DecodeContext) (text string, v float64) {
	text = word(ctx)
	if v, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(v, 0) {
		return text, v
	}
	return text, math.NaN()
}

// word takes the flag's value even if it starts with a minus, so that the error is about its range.
func word(ctx *kong.DecodeContext) string {
	if token := ctx.Scan.Pop(); !token.IsEOL() {
		return token.String()
	}
	return ""
}
