// Command gen writes the kernels of package lanes: AVX-512, AVX2 and NEON in assembly, and portable Go.
//
// The step is written once, against the interface in machine.go, as the scalar step of the reference in which
// a branch becomes a mask. kernel.go lays it on the lanes, either across filters or along one. The files
// features, gradient, repair and update follow those of the same meaning in the reference and in kernels.
// Another instruction set is another machine.
package main

import (
	"flag"
	"log"
	"os"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// The sizes of a float32, and of an int wherever there is assembly.
const floatBytes, mantissaBits, intBytes = 4, 23, 8

func main() {
	// avo has the flag -out, for the x86 assembly.
	goFile := flag.String("go", "", "the `file` for the portable Go")
	neonFile := flag.String("neon", "", "the `file` for the NEON assembly")
	flag.Parse()

	plain := new(portable)
	generate(plain, "Portable")
	source, err := plain.source()
	if err != nil {
		log.Fatal(err)
	}
	writeFile(*goFile, source)

	arm := new(neon)
	generate(arm, "NEON")
	writeFile(*neonFile, arm.source())

	build.ConstraintExpr("!purego")
	constants := map[uint32]operand.Mem{}
	generate(&x86{wide: true, constants: constants}, "AVX512")
	generate(&x86{constants: constants}, "AVX2")
	build.Generate()
}

func writeFile(name string, source []byte) {
	if err := os.WriteFile(name, source, 0o666); err != nil {
		log.Fatal(err)
	}
}

func generate(m machine, suffix string) {
	m.function("step"+suffix, func() { across(m).rows() })
	m.function("settle"+suffix, func() { across(m).settle() })
	m.function("spin"+suffix, func() { spin(m) })
	m.function("multiplyOne"+suffix, func() { multiply(m, 1) })
	m.function("multiplyFour"+suffix, func() { multiply(m, 4) })
	m.function("dots"+suffix, func() { dots(m) })
	m.function("cosines"+suffix, func() { cosinesInPlace(m) })
	m.function("subtract"+suffix, func() { targets(m).subtract() })
	m.function("beginLesson"+suffix, func() { targets(m).beginLesson() })
	m.function("learn"+suffix, func() { targets(m).learn() })
	m.function("choose"+suffix, func() { targets(m).chooseCandidates() })
	if m, ok := m.(shuffler); ok {
		m.function("stepAlong"+suffix, func() { along(m).rows() })
		m.function("settleAlong"+suffix, func() { along(m).settle() })
	}
}
