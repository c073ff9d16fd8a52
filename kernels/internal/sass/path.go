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

// StepPath returns what a warp runs in one ordinary pass through the kernel's longest loop, in which the feature
// map's loop makes the given trips. The other inner loops store what they work out, and make one.
//
// The code does not say which way a branch goes. So the path skips only the sweeps over the matrix that fold
// the decay in or reset it, takes the longer arm of an if-else, and enters all else.
func (k *Kernel) StepPath(trips int) ([]Visit, error) {
	tripsOf := func(end int) int {
		top, _ := k.Code[end].target()
		if slices.ContainsFunc(k.Code[top:end], func(in Instruction) bool { return in.Opcode == "STS" || in.Opcode == "STG" }) {
			return 1
		}
		return trips
	}
	return k.path(tripsOf, func(from, to int) bool { return isSweep(k.Code[from:to]) })
}

// LoopPath is StepPath for a kernel with no matrix. It takes the trips of each inner loop, in the order of their ends,
// or none to skip them all.
func (k *Kernel) LoopPath(trips []int) ([]Visit, error) {
	var ends []int
	for top, bottom := k.longestLoop(); top < bottom; top++ {
		if k.endsLoop(top) {
			ends = append(ends, top)
		}
	}
	if trips != nil && len(trips) != len(ends) {
		return nil, fmt.Errorf("it has %d inner loops, and the model knows the trips of %d", len(ends), len(trips))
	}
	tripsOf := func(end int) int {
		if trips == nil {
			return 1
		}
		return trips[slices.Index(ends, end)]
	}
	return k.path(tripsOf, func(from, to int) bool {
		first := slices.IndexFunc(k.Code[from:to], func(in Instruction) bool { return in.Opcode == "BRA" })
		return trips == nil && first >= 0 && k.endsLoop(from+first)
	})
}

func (k *Kernel) endsLoop(i int) bool {
	target, branches := k.Code[i].target()
	return branches && target <= i
}

// path takes the trips of the inner loop that ends at an instruction, and whether the instructions from … to−1 seldom run.
func (k *Kernel) path(trips func(end int) int, isRare func(from, to int) bool) ([]Visit, error) {
	const longest = 1 << 20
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
		case v.Opcode == "CALL" || v.Opcode == "BRX" || v.ends() || len(path) > longest:
			return nil, fmt.Errorf("its step cannot be followed past %v", v.Instruction)
		case !branches:
		case !v.conditional():
			v.Jumps = true
		case target < top || target > bottom:
			v.Why = "it leaves the loop"
		case target <= i:
			passes[i]++
			v.Jumps, v.Why = passes[i]%trips(i) != 0, "an inner loop"
		case isRare(i+1, target):
			v.Jumps, v.Why = true, "it is seldom needed"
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
