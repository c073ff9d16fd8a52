//go:build !purego

package lanes

import "github.com/rffbank/rffbank/cpu/internal/lanes/layout"

// stepNEON is stepPortable for 4 filters, and stepAlongNEON is the same for one large filter.
// The two that settle add to R the update that it still owes. spinNEON is spinPortable on whole registers.

func stepNEON(call *layout.Call)
func settleNEON(call *layout.Call)
func stepAlongNEON(call *layout.Call)
func settleAlongNEON(call *layout.Call)
func spinNEON(call *layout.Call)

// These are the leakRoutines, each the twin of the portable one of its name.

func multiplyOneNEON(call *layout.Call)
func multiplyFourNEON(call *layout.Call)
func dotsNEON(call *layout.Call)
func cosinesNEON(call *layout.Call)
func subtractNEON(call *layout.Call)
func beginLessonNEON(call *layout.Call)
func learnNEON(call *layout.Call)
func chooseNEON(call *layout.Call)

// vectorSets has nothing to detect, since Go requires NEON of every arm64 processor.
func vectorSets() []InstructionSet {
	return []InstructionSet{{
		Name: "neon", Lanes: 4, spin: spinNEON,
		across: routines{stepNEON, settleNEON}, along: routines{stepAlongNEON, settleAlongNEON},
		leaks: leakRoutines{multiplyOneNEON, multiplyFourNEON, dotsNEON, cosinesNEON, subtractNEON, beginLessonNEON, learnNEON, chooseNEON},
	}}
}
