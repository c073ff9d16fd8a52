package sass_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/kernels/internal/sass"
)

func listing(code []string) string {
	var b strings.Builder
	b.WriteString("arch = sm_90\n Function step:\n  REG:40 STACK:8 SHARED:1024 LOCAL:4 CONSTANT[0]:648\n\t\tFunction : step\n")
	for i, line := range code {
		fmt.Fprintf(&b, "        /*%04x*/     %s ;   /* 0x00000a00ff017624 */\n            /* 0x000fe400078e00ff */\n", 16*i, line)
	}
	return b.String()
}

func TestAnOrdinaryStepSkipsOnlyTheSweeps(t *testing.T) {
	code := slices.Concat(
		[]string{"MOV R1, c[0x0][0x28]", "@!P4 BRA 0x160"},
		slices.Repeat([]string{"FMUL.FTZ R2, R2, R3"}, 20), // a fold
		[]string{"@P5 BRA 0x2b0"},
		slices.Repeat([]string{"FFMA.FTZ R2, R2, R3, R4"}, 20), // the learning
		[]string{"BRA.DIV UR5, 0x2e0", "@P3 BRA 0x10", "EXIT", "BRA 0x0"},
	)
	k := sass.Parse(listing(code))[sass.Key{Arch: "sm_90", Name: "step"}]
	require.NotNil(t, k)
	assert.Equal(t, 40, k.Registers)
	assert.Equal(t, 12, k.LocalBytes)
	all, ordinary := k.StepLoop()
	assert.Equal(t, 44, all)
	assert.Equal(t, 24, ordinary)
}
