package sass

import (
	"errors"
	"fmt"
	"slices"
)

const instructionBytes = 16

// Visit is an instruction on a path.
type Visit struct {
	*Instruction
	// Jumps is set on a branch that is taken. Why gives the reason for the way of a conditional one.
	Jumps bool
	Why   string
}

// StepPath returns what a warp runs in one ordinary pass through the kernel's longest loop, in which each inner
// loop makes the given trips.
//
// The code does not say which way a branch goes. So the path skips only the sweeps over the matrix that fold
// the decay in or reset it, takes the longer arm of an if-else, and enters all else.
func (k *Kernel) StepPath(trips int) ([]Visit, error) {
	top, bottom := k.longestLoop()
	if top == bottom {
		return nil, errors.New("it has no loop")
	}
	var path []Visit
	passes := map[int]int{}
	for i := top; i != bottom; {
		v := Visit{Instruction: &k.Code[i]}
		target, branches := v.target()
		switch {
		case v.Opcode == "CALL" || v.Opcode == "BRX" || v.ends() || len(path) > trips*len(k.Code):
			return nil, fmt.Errorf("its step cannot be followed past %v", v.Instruction)
		case !branches:
		case !v.conditional():
			v.Jumps = true
		case target < top || target > bottom:
			v.Why = "it leaves the loop"
		case target <= i:
			passes[i]++
			v.Jumps, v.Why = passes[i]%trips != 0, "an inner loop"
		default:
			v.Jumps, v.Why = k.skips(i+1, target)
		}
		path = append(path, v)
		i++
		if v.Jumps {
			i = target
		}
	}
	return append(path, Visit{Instruction: &k.Code[bottom], Jumps: true}), nil
}

// longestLoop returns the indices of its first and last instructions. Seldom-used code lies past the kernel's end
// and jumps back too, which is no loop.
func (k *Kernel) longestLoop() (top, bottom int) {
	lastEnd := -1
	for i := range k.Code {
		if k.Code[i].ends() {
			lastEnd = i
		}
		if target, branches := k.Code[i].target(); branches && target > lastEnd && i-target > bottom-top {
			top, bottom = target, i
		}
	}
	return top, bottom
}

// skips says whether a step jumps over the instructions from … to−1, and why.
func (k *Kernel) skips(from, to int) (bool, string) {
	if isSweep(k.Code[from:to]) {
		return true, "a rare sweep over the matrix"
	}
	// The first arm of an if-else ends by jumping over the second.
	last := &k.Code[to-1]
	if end, branches := last.target(); branches && !last.conditional() && end > to {
		return end-to > to-from, "the longer arm of an if-else"
	}
	return false, "it may be needed"
}

// isSweep knows scaling or clearing a matrix as a long run with next to no multiply-add, shuffle or access to memory.
func isSweep(run []Instruction) bool {
	const lengthPerWork = 16
	work := 0
	for i := range run {
		if slices.Contains([]string{"FFMA", "SHFL", "LDS", "STS", "LDG", "STG"}, run[i].Opcode) {
			work++
		}
	}
	return len(run) > lengthPerWork*(work+1)
}

// target returns the index that a branch goes to. BRA.DIV is taken only by a warp that has come apart.
func (in *Instruction) target() (index int, branches bool) {
	if in.Opcode != "BRA" || in.Has("DIV") {
		return 0, false
	}
	return int(number(in.Operands[len(in.Operands)-1])) / instructionBytes, true
}

func (in *Instruction) conditional() bool { return in.Predicated || len(in.Operands) > 1 }

func (in *Instruction) ends() bool { return in.Opcode == "EXIT" && !in.Predicated }
