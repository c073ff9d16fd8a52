package main

import (
	"fmt"
	"strings"

	"github.com/rffbank/rffbank/internal/backend"
	"github.com/rffbank/rffbank/internal/launch"
	"github.com/rffbank/rffbank/kernels/internal/sass"
)

// card is a multiprocessor that the table has figures for.
type card struct {
	arch        string
	sharedBytes int
}

var cards = []card{{"sm_80", 164 << 10}, {"sm_90", 228 << 10}}

// residentWarps follows cuda_occupancy.h, for the kernel's most features at 8 lags.
func (c card) residentWarps(v launch.Variant, registers int) int {
	const (
		warp, partitions, partitionRegisters = 32, 4, 16384
		mostWarps, mostBlocks                = 64, 32
		registerUnit, sharedUnit, reserved   = 8, 128, 1024
	)
	roundUp := func(n, unit int) int { return (n + unit - 1) / unit * unit }
	shape := backend.Shape{Cosines: v.Features, Taps: backend.OwnPast(8, 1), Horizon: 1}
	blockWarps := v.BlockThreads() / warp
	byRegisters := partitions * (partitionRegisters / (warp * roundUp(registers, registerUnit)))
	byShared := c.sharedBytes / roundUp(v.SharedBytes(shape)+reserved, sharedUnit)
	return blockWarps * min(min(byRegisters, mostWarps)/blockWarps, byShared, mostBlocks)
}

// table is in Markdown. A kernel that is not ShortLine has inner loops, so its steps have no one length.
func table(compiled map[sass.Key]*sass.Kernel) string {
	var b strings.Builder
	b.WriteString("| Kernel | Registers | Resident warps | Instructions in a step | In the whole loop |\n|---|---|---|---|---|\n")
	for _, v := range launch.Variants() {
		var registers, warps, step, loop []string
		for _, c := range cards {
			k := compiled[sass.Key{Arch: c.arch, Name: v.Name()}]
			registers = append(registers, fmt.Sprint(k.Registers))
			warps = append(warps, fmt.Sprint(c.residentWarps(v, k.Registers)))
			if v.Lines == launch.ShortLine {
				all, ordinary := k.StepLoop()
				step, loop = append(step, fmt.Sprint(ordinary)), append(loop, fmt.Sprint(all))
			}
		}
		fmt.Fprintf(&b, "| `%s` |", v.Name())
		for _, cell := range [][]string{registers, warps, step, loop} {
			fmt.Fprintf(&b, " %s |", strings.Join(cell, " / "))
		}
		b.WriteString("\n")
	}
	return b.String()
}
