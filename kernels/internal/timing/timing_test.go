package timing

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/kernels/internal/sass"
)

const none = 7

// visit is an instruction that raises one barrier for its result, and waits for some.
func visit(text string, stall, raises int, waits uint) sass.Visit {
	name, operands, _ := strings.Cut(text, " ")
	parts := strings.Split(name, ".")
	return sass.Visit{Instruction: &sass.Instruction{
		Text: text, Opcode: parts[0], Modifiers: parts[1:], Operands: strings.Split(operands, ", "),
		Schedule: sass.Schedule{Stall: stall, WriteBarrier: raises, ReadBarrier: none, Waits: waits},
	}}
}

func TestTinyKernelsTakeTheirKnownTimes(t *testing.T) {
	add := visit("FADD R0, R0, R1", 5, none, 1)
	for name, c := range map[string]struct {
		path  []sass.Visit
		warps int
		Assumptions
		// cycles is how long a scheduler takes for one pass of one warp.
		cycles float64
	}{
		"independent multiply-adds":  {[]sass.Visit{visit("FFMA R0, R1, R2, R3", 1, none, 0)}, 4, Pessimistic, 1},
		"a chain of them":            {[]sass.Visit{visit("FFMA R0, R1, R2, R0", 4, none, 0)}, 4, Pessimistic, 4},
		"two warps with a chain":     {[]sass.Visit{visit("FFMA R0, R1, R2, R0", 4, none, 0)}, 8, Pessimistic, 2},
		"three from one narrow bank": {[]sass.Visit{visit("FFMA R0, R2, R4, R6", 1, none, 0)}, 4, NarrowBanks, 3},
		"one of them reused":         {[]sass.Visit{visit("FFMA R0, R2.reuse, R4, R6", 1, none, 0)}, 4, NarrowBanks, 2},
		"the ALU":                    {[]sass.Visit{visit("FSEL R0, R1, R2, P0", 1, none, 0)}, 8, Pessimistic, 2},
		"a shuffle and its add":      {[]sass.Visit{visit("SHFL R1, R0", 1, 0, 0), add}, 4, Optimistic, 23 + 5},
		"a sample and its add":       {[]sass.Visit{visit("LDG.E R1, [R2]", 1, 0, 0), add}, 4, Pessimistic, 479 + 5},
		"wide loads share one path":  {[]sass.Visit{visit("LDS.128 R4, [R2]", 1, none, 0)}, 8, Pessimistic, 4 * schedulers},
	} {
		r, err := Run(slices.Repeat(c.path, 10), c.warps, c.Assumptions)
		require.NoError(t, err, name)
		assert.InEpsilon(t, c.cycles, r.Cycles*schedulers/float64(10*c.warps), 0.01, name)
	}
}

func TestWhatIsNotModelledIsRefused(t *testing.T) {
	_, err := Run([]sass.Visit{visit("BAR.SYNC 0x0", 1, none, 0)}, 4, Pessimistic)
	assert.ErrorContains(t, err, "BAR")
}
