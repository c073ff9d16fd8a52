package timing

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rffbank/rffbank/kernels/internal/sass"
)

// pipe is a unit that instructions issue to. Each scheduler has its own.
type pipe int

const (
	// A float32 multiply-add may use either half of its pipe, and an integer one only the heavy half.
	lightFMA pipe = iota
	heavyFMA
	alu
	special
	memory
	// control takes an instruction in every cycle.
	control
	pipes
)

var opcodes = [pipes]string{
	lightFMA: "FFMA FMUL FADD",
	heavyFMA: "IMAD VIADD HFMA2 HADD2 HMUL2 IDP",
	alu:      "MOV SEL FSEL FMNMX FSET FSETP ISETP IADD3 IABS VIMNMX VIADDMNMX LOP3 PLOP3 SHF LEA PRMT SGXT BMSK P2R R2P CS2R VOTE I2FP F2FP",
	special:  "MUFU FRND F2I I2F POPC FLO BREV FCHK",
	memory:   "SHFL LDS STS LDG STG",
	control:  "BRA BSSY BSYNC BREAK WARPSYNC NOP YIELD EXIT LDC S2R S2UR R2UR VOTEU",
}

func pipeOf(opcode string) (pipe, error) {
	for p, list := range opcodes {
		if slices.Contains(strings.Fields(list), opcode) {
			return pipe(p), nil
		}
	}
	// These work on the registers that a whole warp shares.
	if strings.HasPrefix(opcode, "U") {
		return control, nil
	}
	return 0, fmt.Errorf("the model does not know %s", opcode)
}

// operation is an instruction with its costs.
type operation struct {
	sass.Visit
	pipe pipe
	// latency is that of its result, and transfer its cycles on the data path.
	latency, transfer int
	// reads are the registers that it takes from the banks, and kept those of them that stay in the reuse cache.
	reads, kept []operand
}

// operand is a register in a place among an instruction's sources.
type operand struct{ place, register int }

var (
	predicate = regexp.MustCompile(`^!?U?P[\dT]$`)
	register  = regexp.MustCompile(`\bR(\d+)`)
)

func (a *Assumptions) newOperation(v sass.Visit) (operation, error) {
	p, err := pipeOf(v.Opcode)
	op := operation{Visit: v, pipe: p, latency: a.latency(v.Instruction, p), transfer: a.transfer(v.Instruction)}
	if err != nil || p > alu {
		return op, err
	}
	for place, source := range slices.DeleteFunc(slices.Clone(v.Operands[1:]), predicate.MatchString) {
		m := register.FindStringSubmatch(source)
		if m == nil {
			continue
		}
		number, _ := strconv.Atoi(m[1])
		op.reads = append(op.reads, operand{place, number})
		if strings.Contains(source, ".reuse") {
			op.kept = append(op.kept, operand{place, number})
		}
	}
	return op, nil
}

func (a *Assumptions) latency(in *sass.Instruction, p pipe) int {
	const wideExtra = 2 // Huerta
	isShared := in.Opcode == "LDS" || in.Opcode == "STS"
	switch {
	case p == special:
		return a.special
	case in.Opcode == "SHFL":
		return a.shuffle
	case isShared && in.Has("128"):
		return a.shared + wideExtra
	case isShared:
		return a.shared
	case in.Opcode == "LDG" && !in.Has("CONSTANT"):
		return a.sampleLoad
	case p == memory:
		return a.cachedLoad
	case in.Opcode == "LDC":
		return a.constant
	}
	return a.other
}

// transfer takes the data path to move one register of a warp in a cycle, as it does if no banks conflict.
func (a *Assumptions) transfer(in *sass.Instruction) int {
	words := 1
	if in.Has("128") {
		words = 4
	} else if in.Has("64") {
		words = 2
	}
	oneAddress := !strings.Contains(in.Text, "[R")
	if in.Opcode == "LDS" && (a.pairedLoads || oneAddress) {
		words /= 2
	}
	return max(words, a.leastTransfer)
}
