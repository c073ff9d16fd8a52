//go:build !purego

package lanes

import (
	"golang.org/x/sys/cpu"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// stepAVX512 is stepPortable for 16 filters, and stepAlongAVX512 is the same for one large filter.
// The two that settle add to R the update that it still owes. spinAVX512 is spinPortable on whole registers.

func stepAVX512(call *layout.Call)
func settleAVX512(call *layout.Call)
func stepAlongAVX512(call *layout.Call)
func settleAlongAVX512(call *layout.Call)
func spinAVX512(call *layout.Call)

// These are the same with 8 lanes.

func stepAVX2(call *layout.Call)
func settleAVX2(call *layout.Call)
func stepAlongAVX2(call *layout.Call)
func settleAlongAVX2(call *layout.Call)
func spinAVX2(call *layout.Call)

// These are the leakRoutines, each the twin of the portable one of its name.

func multiplyOneAVX512(call *layout.Call)
func multiplyFourAVX512(call *layout.Call)
func dotsAVX512(call *layout.Call)
func cosinesAVX512(call *layout.Call)
func subtractAVX512(call *layout.Call)
func beginLessonAVX512(call *layout.Call)
func learnAVX512(call *layout.Call)
func chooseAVX512(call *layout.Call)

func multiplyOneAVX2(call *layout.Call)
func multiplyFourAVX2(call *layout.Call)
func dotsAVX2(call *layout.Call)
func cosinesAVX2(call *layout.Call)
func subtractAVX2(call *layout.Call)
func beginLessonAVX2(call *layout.Call)
func learnAVX2(call *layout.Call)
func chooseAVX2(call *layout.Call)

func vectorSets() []InstructionSet {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := InstructionSet{
		Name: "avx2", Lanes: 8, spin: spinAVX2,
		across: routines{stepAVX2, settleAVX2}, along: routines{stepAlongAVX2, settleAlongAVX2},
		leaks: leakRoutines{multiplyOneAVX2, multiplyFourAVX2, dotsAVX2, cosinesAVX2, subtractAVX2, beginLessonAVX2, learnAVX2, chooseAVX2},
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ {
		return []InstructionSet{avx2}
	}
	avx512 := InstructionSet{
		Name: "avx512", Lanes: 16, spin: spinAVX512, narrower: &avx2,
		across: routines{stepAVX512, settleAVX512}, along: routines{stepAlongAVX512, settleAlongAVX512},
		leaks: leakRoutines{multiplyOneAVX512, multiplyFourAVX512, dotsAVX512, cosinesAVX512, subtractAVX512, beginLessonAVX512, learnAVX512, chooseAVX512},
	}
	return []InstructionSet{avx512, avx2}
}
