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
		fmt.Fprintf(&b, "        /*%04x*/     %s ;   /* 0x00000a00ff017624 */\n            /* 0x005e6400078e00ff */\n", 16*i, line)
	}
	return b.String()
}

func parse(t *testing.T, code ...[]string) *sass.Kernel {
	t.Helper()
	k := sass.Parse(listing(slices.Concat(code...)))[sass.Key{Arch: "sm_90", Name: "step"}]
	require.NotNil(t, k)
	return k
}

func TestAListingIsReadWithItsSchedule(t *testing.T) {
	k := parse(t, []string{"@!P4 LDS.128 R4, [R2+0x10]"})
	assert.Equal(t, &sass.Kernel{Registers: 40, LocalBytes: 12, Code: []sass.Instruction{{
		Text: "@!P4 LDS.128 R4, [R2+0x10]", Opcode: "LDS", Modifiers: []string{"128"}, Operands: []string{"R4", "[R2+0x10]"}, Predicated: true,
		Schedule: sass.Schedule{Stall: 2, WriteBarrier: 1, ReadBarrier: 7, Waits: 0b101},
	}}}, k)
}

func TestAnOrdinaryStepSkipsOnlySweepsAndShorterArms(t *testing.T) {
	k := parse(t,
		[]string{"NOP", "@P0 BRA 0x0", "EXIT"},                                         // a shorter loop, in a part with an end of its own
		[]string{"@!P4 BRA 0x180"}, slices.Repeat([]string{"FMUL.FTZ R2, R2, R3"}, 20), // a fold
		[]string{"@P5 BRA 0x2d0"}, slices.Repeat([]string{"FFMA.FTZ R2, R2, R3, R4"}, 20), // the learning
		[]string{"@P1 BRA 0x300", "MOV R1, R2", "BRA 0x330"},         // an if
		[]string{"LDS R1, [R2]", "FADD R1, R1, R2", "@P2 BRA 0x300"}, // and its else, which is a loop
		[]string{"BRA.DIV UR5, 0x360", "@P3 BRA 0x30", "EXIT", "BRA 0x0"},
	)
	path, err := k.StepPath(3)
	require.NoError(t, err)
	counts := map[string]int{}
	for _, v := range path {
		counts[v.Opcode]++
	}
	assert.Equal(t, map[string]int{"FFMA": 20, "LDS": 3, "FADD": 3, "BRA": 8}, counts)

	_, err = parse(t, []string{"NOP", "CALL.REL 0x40", "@P0 BRA 0x0", "EXIT"}).StepPath(1)
	assert.ErrorContains(t, err, "CALL")
}

func TestALoopsPathTakesEachInnerLoopsOwnTrips(t *testing.T) {
	k := parse(t,
		[]string{"NOP", "NOP"},
		[]string{"@P1 BRA 0x50", "FMUL R0, R0, R2", "@P2 BRA 0x30"},
		[]string{"FADD R0, R0, R1", "@P3 BRA 0x50", "@P4 BRA 0x0", "EXIT"},
	)
	path, err := k.LoopPath([]int{2, 5})
	require.NoError(t, err)
	assert.Len(t, path, 4+2*2+2*5)
	path, err = k.LoopPath(nil)
	require.NoError(t, err)
	assert.Len(t, path, 4+2)
	_, err = k.LoopPath([]int{2})
	assert.ErrorContains(t, err, "2 inner loops")
}
