// Package sass reads what cuobjdump prints about compiled kernels, and finds the path of an ordinary step.
package sass

import (
	"fmt"
	"regexp"
	"slices"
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
	Address int
	Text    string
	// FFMA.FTZ has the Opcode FFMA and one modifier.
	Opcode              string
	Modifiers, Operands []string
	Predicated          bool
	Schedule
}

// Barriers is how many a warp has, to wait for slow instructions with. They are numbered from 0.
const Barriers = 6

// Schedule is what the compiler tells the hardware about when the instructions around this one may issue.
type Schedule struct {
	// Stall is the cycles until the warp's next instruction. Yields offers the next cycle to another warp.
	Stall  int
	Yields bool
	// WriteBarrier stays raised until the result is written, and ReadBarrier until the operands are read.
	// A number that is not under Barriers means none.
	WriteBarrier, ReadBarrier int
	// Waits has a bit for each barrier that must fall before this instruction issues.
	Waits uint
}

// scheduleOf reads bits 105 to 121 of an instruction from its second 64-bit word.
func scheduleOf(word uint64) Schedule {
	field := func(first, bits int) int { return int(word >> (first - 64) & (1<<bits - 1)) }
	return Schedule{
		Stall: field(105, 4), Yields: field(109, 1) == 0,
		WriteBarrier: field(110, 3), ReadBarrier: field(113, 3), Waits: uint(field(116, Barriers)),
	}
}

// Has reports whether the instruction has a modifier.
func (in *Instruction) Has(modifier string) bool { return slices.Contains(in.Modifiers, modifier) }

func (in *Instruction) String() string { return fmt.Sprintf("%04x  %s", in.Address, in.Text) }

var (
	archLine        = regexp.MustCompile(`^\s*(?:arch =|code for) (\w+)`)
	functionLine    = regexp.MustCompile(`^\s*Function (?:: )?(\w+)`)
	usageLine       = regexp.MustCompile(`REG:(\d+) STACK:(\d+) .*LOCAL:(\d+)`)
	instructionLine = regexp.MustCompile(`^\s*/\*([0-9a-f]+)\*/\s+((@\S+\s+)?([\w.]+)([^;]*?))\s*;`)
	secondWordLine  = regexp.MustCompile(`^\s*/\* (0x\w+) \*/`)
)

// Parse reads the output of `cuobjdump -res-usage -sass`.
func Parse(listing string) map[Key]*Kernel {
	kernels := map[Key]*Kernel{}
	var key Key
	for line := range strings.Lines(listing) {
		k := kernels[key]
		if m := secondWordLine.FindStringSubmatch(line); m != nil {
			k.Code[len(k.Code)-1].Schedule = scheduleOf(number(m[1]))
		} else if m := instructionLine.FindStringSubmatch(line); m != nil {
			name := strings.Split(m[4], ".")
			k.Code = append(k.Code, Instruction{
				Address: int(number("0x" + m[1])), Text: m[2], Predicated: m[3] != "",
				Opcode: name[0], Modifiers: name[1:], Operands: strings.Split(strings.TrimSpace(m[5]), ", "),
			})
		} else if m := archLine.FindStringSubmatch(line); m != nil {
			key.Arch = m[1]
		} else if m := functionLine.FindStringSubmatch(line); m != nil {
			key.Name = m[1]
			if kernels[key] == nil {
				kernels[key] = new(Kernel)
			}
		} else if m := usageLine.FindStringSubmatch(line); m != nil {
			k.Registers, k.LocalBytes = int(number(m[1])), int(number(m[2])+number(m[3]))
		}
	}
	return kernels
}

// number is given only what the disassembler has printed as one.
func number(digits string) uint64 {
	n, _ := strconv.ParseUint(digits, 0, 64)
	return n
}
