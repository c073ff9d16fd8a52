//go:build amd64 && !purego

package lanes

import (
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

type (
	quad   = [4]float32
	vector = [16]float32
)

// interpreter runs the few instructions of a generated AVX-512 function. Operands are in Go's order, with the
// destination last.
type interpreter struct {
	code   [][]string
	labels map[string]int

	general map[string]uintptr
	vectors map[string]vector
	masks   map[string]uint16
	// These are the flags of the last comparison.
	equal, below bool
}

var addressPattern = regexp.MustCompile(`^(-?\d*)\((\w+)\)(?:\((\w+)\*1\))?$`)

func newInterpreter(t *testing.T, function string) *interpreter {
	text, err := os.ReadFile("step_amd64.s")
	require.NoError(t, err)
	_, body, found := strings.Cut(string(text), "TEXT ·"+function+"(")
	require.True(t, found)
	body, _, _ = strings.Cut(body, "\tRET")
	m := &interpreter{labels: map[string]int{}, general: map[string]uintptr{}, vectors: map[string]vector{}, masks: map[string]uint16{}}
	for _, line := range strings.Split(body, "\n")[1:] {
		words := strings.Fields(strings.ReplaceAll(line, ",", ""))
		switch {
		case len(words) == 0 || words[0] == "//":
		case strings.HasSuffix(line, ":"):
			m.labels[strings.TrimSuffix(line, ":")] = len(m.code)
		default:
			m.code = append(m.code, words)
		}
	}
	return m
}

func number(text string) uintptr {
	n, _ := strconv.ParseInt(text, 0, 64) // An empty displacement is 0.
	return uintptr(n)
}

// address returns false for an operand that is not memory.
func (m *interpreter) address(operand string) (uintptr, bool) {
	if !strings.HasSuffix(operand, ")") {
		return 0, false
	}
	parts := addressPattern.FindStringSubmatch(operand)
	return number(parts[1]) + m.general[parts[2]] + m.general[parts[3]], true
}

// at is safe because all that a kernel reads is on the heap, and kept alive by its call.
func at[T uintptr | float32 | quad | vector](address uintptr) *T {
	return *(**T)(unsafe.Pointer(&address))
}

func (m *interpreter) integer(operand string) uintptr {
	if address, ok := m.address(operand); ok {
		return *at[uintptr](address)
	}
	if operand[0] == '$' {
		return number(operand[1:])
	}
	return m.general[operand]
}

func (m *interpreter) setInteger(operand string, v uintptr) {
	if address, ok := m.address(operand); ok {
		*at[uintptr](address) = v
		return
	}
	m.general[operand] = v
}

func (m *interpreter) vector(operand string) vector {
	if address, ok := m.address(operand); ok {
		return *at[vector](address)
	}
	return m.vectors[operand]
}

func (m *interpreter) broadcast(operand string) (v vector) {
	if hex, ok := strings.CutPrefix(operand, "bits"); ok {
		v[0] = math.Float32frombits(uint32(number("0x" + hex[:8])))
	} else {
		address, _ := m.address(operand)
		v[0] = *at[float32](address)
	}
	for i := range v {
		v[i] = v[0]
	}
	return v
}

func (m *interpreter) run(call *layout.Call) {
	for next := 0; next < len(m.code); next++ {
		name, operands := m.code[next][0], m.code[next][1:]
		switch name {
		case "MOVL", "ORL", "VSTMXCSR", "VLDMXCSR", "VZEROUPPER":
			// These only set the mode that flushes denormals.
		case "PREFETCHT1":
		case "JMP", "JE", "JZ", "JNE", "JB":
			if name == "JMP" || name == "JB" && m.below || name != "JB" && m.equal == (name != "JNE") {
				next = m.labels[operands[0]] - 1
			}
		default:
			if operands[0] == "call+0(FP)" {
				m.general[operands[1]] = uintptr(unsafe.Pointer(call))
			} else {
				m.execute(name, operands)
			}
		}
	}
}

func (m *interpreter) execute(name string, operands []string) {
	first, last := operands[0], operands[len(operands)-1]
	switch name {
	case "MOVQ":
		m.setInteger(last, m.integer(first))
	case "LEAQ":
		m.general[last], _ = m.address(first)
	case "ADDQ":
		m.setInteger(last, m.integer(last)+m.integer(first))
	case "SHLQ":
		m.general[last] <<= m.integer(first)
	case "XORQ":
		m.general[last] ^= m.general[first]
	case "TESTQ":
		m.equal = m.general[first]&m.general[last] == 0
	case "CMPQ":
		m.equal, m.below = m.integer(first) == m.integer(last), m.integer(first) < m.integer(last)
	case "KORTESTW":
		m.equal = m.masks[first]|m.masks[last] == 0
	case "KANDW":
		m.masks[last] = m.masks[first] & m.masks[operands[1]]
	case "VBROADCASTSS":
		m.vectors[last] = m.broadcast(first)
	case "VBROADCASTF32X4":
		address, _ := m.address(first)
		m.vectors[last] = vector(slices.Repeat(at[quad](address)[:], 4))
	case "VMOVSS":
		address, _ := m.address(last)
		*at[float32](address) = m.vectors["Z"+first[1:]][0]
	case "VPERMILPS", "VSHUFPS", "VSHUFF32X4":
		m.vectors[last] = shuffle(name == "VSHUFF32X4", m.integer(first), m.vector(operands[len(operands)-2]), m.vector(operands[1]))
	case "VMOVUPS":
		m.move(operands)
	case "VCMPPS":
		m.masks[last] = compareLanes(m.integer(first), m.vector(operands[2]), m.vector(operands[1]))
	default:
		m.arithmetic(name, operands)
	}
}

func (m *interpreter) move(operands []string) {
	v, to := m.vector(operands[0]), operands[len(operands)-1]
	for i := range v {
		if len(operands) == 3 && m.masks[operands[1]]>>i&1 == 0 {
			v[i] = m.vectors[to][i]
		}
	}
	if address, ok := m.address(to); ok {
		*at[vector](address) = v
		return
	}
	m.vectors[to] = v
}

// shuffle picks two elements of a and then two of b, by two bits of the selector each. They are whole quads, or
// the float32s within each quad.
func shuffle(wholeQuads bool, selector uintptr, a, b vector) (v vector) {
	pick := func(n int) (from vector, element int) { return [...]vector{a, b}[n/2], int(selector >> (2 * n) & 3) }
	for i := range v {
		if wholeQuads {
			from, element := pick(i / 4)
			v[i] = from[element*4+i%4]
		} else {
			from, element := pick(i % 4)
			v[i] = from[i/4*4+element]
		}
	}
	return v
}

func compareLanes(predicate uintptr, a, b vector) (lanes uint16) {
	for i := range a {
		holds := [...]bool{0x00: a[i] == b[i], 0x03: !(a[i] <= b[i] || a[i] > b[i]), 0x11: a[i] < b[i], 0x12: a[i] <= b[i], 0x1e: a[i] > b[i]}
		lanes |= uint16(layout.Flag(holds[predicate])) << i
	}
	return lanes
}

// operations take the last three operands of an instruction, of which c is the destination.
var operations = map[string]func(b, a, c float64) float64{
	"VADDPS":       func(b, a, _ float64) float64 { return a + b },
	"VSUBPS":       func(b, a, _ float64) float64 { return a - b },
	"VMULPS":       func(b, a, _ float64) float64 { return a * b },
	"VDIVPS":       func(b, a, _ float64) float64 { return a / b },
	"VMINPS":       func(b, a, _ float64) float64 { return []float64{b, a}[layout.Flag(a < b)] },
	"VMAXPS":       func(b, a, _ float64) float64 { return []float64{b, a}[layout.Flag(a > b)] },
	"VSQRTPS":      func(_, a, _ float64) float64 { return math.Sqrt(a) },
	"VREDUCEPS":    func(_, a, _ float64) float64 { return a - math.RoundToEven(a) },
	"VFMADD231PS":  func(b, a, c float64) float64 { return a*b + c },
	"VFNMADD231PS": func(b, a, c float64) float64 { return c - a*b },
	"VFMADD213PS":  func(b, a, c float64) float64 { return a*c + b },
}

func (m *interpreter) arithmetic(name string, operands []string) {
	to := operands[len(operands)-1]
	name, shared := strings.CutSuffix(name, ".BCST")
	a, c := m.vector(operands[len(operands)-2]), m.vectors[to]
	var b vector
	if shared {
		b = m.broadcast(operands[0])
	} else {
		b = m.vector(operands[0])
	}
	for i := range c {
		switch name {
		case "VANDPS":
			c[i] = math.Float32frombits(math.Float32bits(a[i]) & math.Float32bits(b[i]))
		case "VXORPS":
			c[i] = math.Float32frombits(math.Float32bits(a[i]) ^ math.Float32bits(b[i]))
		case "VCVTPS2DQ":
			c[i] = math.Float32frombits(uint32(int32(math.RoundToEven(float64(a[i])))))
		case "VPSLLD":
			c[i] = math.Float32frombits(math.Float32bits(a[i]) << m.integer(operands[0]))
		case "VPADDD":
			c[i] = math.Float32frombits(math.Float32bits(a[i]) + math.Float32bits(b[i]))
		default:
			c[i] = flushDenormal(float32(operations[name](float64(b[i]), float64(a[i]), float64(c[i]))))
		}
	}
	m.vectors[to] = c
}

func flushDenormal(v float32) float32 {
	if math.Abs(float64(v)) < 0x1p-126 {
		return 0 * v
	}
	return v
}
