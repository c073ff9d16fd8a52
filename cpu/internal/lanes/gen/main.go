// Command gen writes the AVX-512 and AVX2 kernels of package lanes. Each file here has a twin of the same
// name in that package, which does the same in plain Go.
//
// Every lane of a register is a different filter, so the code is the scalar step written with vector
// instructions: there is no horizontal sum, and a branch of the step becomes a mask. The two kernels differ
// only in width, and give the same bits.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func main() {
	ConstraintExpr("!purego")
	generate("stepAVX512", isa{lanes: 16})
	generate("stepAVX2", isa{lanes: 8})
	generateSpin("spinAVX512", isa{lanes: 16})
	generateSpin("spinAVX2", isa{lanes: 8})
	Generate()
}

func generate(name string, set isa) {
	TEXT(name, NOSPLIT, "func(call *byte)")
	k := newKernel(set)
	restore := flushDenormals()
	k.rows()
	restore()
	VZEROUPPER()
	RET()
}

// flushDenormals makes the processor take denormal inputs and results for zero. A silent channel decays
// into them, and they can cost a hundred cycles an instruction.
func flushDenormals() (restore func()) {
	const flushToZero, denormalsAreZero = 1 << 15, 1 << 6
	saved, wanted, mode := AllocLocal(4), AllocLocal(4), GP32()
	VSTMXCSR(saved)
	MOVL(saved, mode)
	ORL(U32(flushToZero|denormalsAreZero), mode)
	MOVL(mode, wanted)
	VLDMXCSR(wanted)
	return func() { VLDMXCSR(saved) }
}
