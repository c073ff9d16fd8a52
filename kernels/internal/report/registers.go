package main

import (
	"fmt"
	"strings"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/kernels/internal/sass"
)

// card is a multiprocessor that the table has figures for.
type card struct {
	arch        string
	sharedBytes int
}

var a100, h100 = card{"sm_80", 164 << 10}, card{"sm_90", 228 << 10}

// residentWarps follows cuda_occupancy.h.
func (c card) residentWarps(v launch.Variant, shape backend.Shape, registers int) int {
	const (
		warp, partitions, partitionRegisters = 32, 4, 16384
		mostWarps, mostBlocks                = 64, 32
		registerUnit, sharedUnit, reserved   = 8, 128, 1024
	)
	roundUp := func(n, unit int) int { return (n + unit - 1) / unit * unit }
	blockWarps := v.BlockThreads() / warp
	byRegisters := partitions * (partitionRegisters / (warp * roundUp(registers, registerUnit)))
	byShared := c.sharedBytes / roundUp(v.SharedBytes(shape)+reserved, sharedUnit)
	return blockWarps * min(min(byRegisters, mostWarps)/blockWarps, byShared, mostBlocks)
}

// registers returns the compiler's figures as a table in Markdown.
func registers(compiled map[sass.Key]*sass.Kernel) string {
	var b strings.Builder
	b.WriteString("| Kernel | Registers | Resident warps |\n|---|---|---|\n")
	for _, v := range launch.Variants() {
		shape := backend.Shape{Cosines: v.Features, Taps: backend.OwnPast(min(v.Features, 8), 1), Horizon: 1}
		var used, warps []string
		for _, c := range []card{a100, h100} {
			k := compiled[sass.Key{Arch: c.arch, Name: v.Name()}]
			used = append(used, fmt.Sprint(k.Registers))
			warps = append(warps, fmt.Sprint(c.residentWarps(v, shape, k.Registers)))
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s |\n", v.Name(), strings.Join(used, " / "), strings.Join(warps, " / "))
	}
	return b.String()
}
