// Package sass reads what cuobjdump prints about compiled kernels.
package sass

import (
	"regexp"
	"strconv"
	"strings"
)

// Key names a kernel as compiled for one architecture, such as sm_90.
type Key struct{ Arch, Name string }

// Kernel is a compiled kernel.
type Kernel struct {
	Registers int
	// LocalBytes counts each thread's stack, where registers are spilled, and its other local memory.
	LocalBytes int
	Code       []Instruction
}

// Instruction is one line of a disassembly.
type Instruction struct {
	// Opcode has no modifiers: FFMA, not FFMA.FTZ.
	Opcode     string
	Predicated bool
	// Target is the index that a plain branch goes to, and −1 for any other instruction.
	Target int
}

const instructionBytes = 16

var (
	archLine        = regexp.MustCompile(`^arch = (\w+)`)
	functionLine    = regexp.MustCompile(`^\s*Function (?:: )?(\w+)`)
	usageLine       = regexp.MustCompile(`REG:(\d+) STACK:(\d+) .*LOCAL:(\d+)`)
	instructionLine = regexp.MustCompile(`^\s*/\*[0-9a-f]+\*/\s+(@\S+\s+)?(\w+)(\S*)([^;]*);`)
	branchTarget    = regexp.MustCompile(`0x[0-9a-f]+`)
)

// Parse reads the output of `cuobjdump -res-usage -sass`.
func Parse(listing string) map[Key]*Kernel {
	kernels := map[Key]*Kernel{}
	var key Key
	for line := range strings.Lines(listing) {
		if m := instructionLine.FindStringSubmatch(line); m != nil {
			in := Instruction{Opcode: m[2], Predicated: m[1] != "", Target: -1}
			// BRA.DIV is taken only by a warp that has come apart.
			if in.Opcode == "BRA" && !strings.Contains(m[3], "DIV") {
				in.Target = number(branchTarget.FindString(m[4])) / instructionBytes
			}
			kernels[key].Code = append(kernels[key].Code, in)
		} else if m := archLine.FindStringSubmatch(line); m != nil {
			key.Arch = m[1]
		} else if m := functionLine.FindStringSubmatch(line); m != nil {
			if key.Name = m[1]; kernels[key] == nil {
				kernels[key] = new(Kernel)
			}
		} else if m := usageLine.FindStringSubmatch(line); m != nil {
			kernels[key].Registers, kernels[key].LocalBytes = number(m[1]), number(m[2])+number(m[3])
		}
	}
	return kernels
}

// number is given only what a pattern above has matched as one.
func number(digits string) int {
	n, _ := strconv.ParseInt(digits, 0, 0)
	return int(n)
}

// StepLoop counts the instructions in the kernel's longest loop, and those of them that an ordinary step runs.
//
// The rest are the two sweeps over the model that a step seldom needs: folding the decay in, and a reset. They
// are told by a branch that skips a long run with no multiply-add, shuffle or access to memory.
func (k *Kernel) StepLoop() (all, ordinary int) {
	const longRun = 16
	var top, bottom int
	for i, in := range k.Code {
		// What follows the end is the code for a warp that has come apart, which jumps back too.
		if in.Opcode == "EXIT" && !in.Predicated {
			break
		}
		if in.Target >= 0 && i-in.Target > bottom-top {
			top, bottom = in.Target, i
		}
	}
	if top == bottom {
		return 0, 0
	}
	for i := top; i <= bottom; i++ {
		ordinary++
		if in := k.Code[i]; in.Predicated && in.Target > i+longRun && in.Target <= bottom && seldom(k.Code[i+1:in.Target]) {
			i = in.Target - 1
		}
	}
	return bottom + 1 - top, ordinary
}

func seldom(run []Instruction) bool {
	for _, in := range run {
		switch in.Opcode {
		case "FFMA", "SHFL", "LDS", "STS", "LDG", "STG":
			return false
		}
	}
	return true
}
