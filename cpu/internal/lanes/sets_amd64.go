//go:build !purego

package lanes

import (
	"golang.org/x/sys/cpu"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// stepAVX512 is stepPortable for 16 filters.
//
//go:noescape
func stepAVX512(call *layout.Call)

// stepAVX2 is stepPortable for 8 filters.
//
//go:noescape
func stepAVX2(call *layout.Call)

// spinAVX512 and spinAVX2 are spinPortable on whole registers.
func spinAVX512(call *layout.Call)
func spinAVX2(call *layout.Call)

func vectorSets() []InstructionSet {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := InstructionSet{Name: "avx2", Lanes: 8, step: stepAVX2, spin: spinAVX2}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ {
		return []InstructionSet{avx2}
	}
	return []InstructionSet{{Name: "avx512", Lanes: 16, step: stepAVX512, spin: spinAVX512, narrower: &avx2}, avx2}
}
