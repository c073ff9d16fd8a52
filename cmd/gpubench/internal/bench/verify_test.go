package bench

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

var fewCases = VerifyOptions{Small: true, Cases: regexp.MustCompile(`^steps/cauchy,m=1[67],`)}

func TestVerifyChecksEachInstructionSet(t *testing.T) {
	o := fewCases
	o.Backend = bank.CPU
	v, err := Verify(t.Context(), o, func(string) {})
	require.NoError(t, err)
	require.NoError(t, v.Err())
	var checked []string
	for _, b := range v.Backends {
		checked = append(checked, b.Detail)
		assert.Equal(t, 2, b.Cases)
	}
	assert.Equal(t, cpu.InstructionSets(), checked)
}

// skewed is a backend whose first output is slightly wrong.
type skewed struct{ backend.Backend }

func (s skewed) Step(b backend.Block) error {
	err := s.Backend.Step(b)
	b.Out[0] += 0.01
	return err
}

func TestVerifyReportsAMismatch(t *testing.T) {
	verdict, err := subject{factory: func(spec backend.Spec) (backend.Backend, error) {
		return skewed{cpu.New(spec, 1, cpu.Float64)}, nil
	}}.verify(t.Context(), fewCases)
	require.NoError(t, err)
	v := Verification{Backends: []Verdict{verdict}}
	assert.EqualError(t, v.Err(), "2 of 2 cases failed")
	assert.Regexp(t, `(?s)^FAILED .*steps/cauchy,m=17,.*output`, text(t, v.WriteText))
}
