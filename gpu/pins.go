//go:build cuda && cgo && linux && amd64

package gpu

import (
	"slices"
	"unsafe"
)

// pins are the buffers that a backend has pinned. Every card copies those directly.
type pins [][]float32

// add returns n zeros, which stay pinned until the card is closed.
func (p *pins) add(c card, n int) (buffer []float32, err error) {
	if n == 0 {
		return nil, nil
	}
	err = c.do(func() (err error) {
		if buffer, err = c.context.Register(n); err == nil {
			*p = append(*p, buffer)
		}
		return err
	})
	return buffer, err
}

// array returns one of a block's arrays from a row on.
func (p pins) array(words []float32, rows, from int) array {
	if len(words) == 0 {
		return array{}
	}
	holds := func(buffer []float32) bool {
		return address(buffer, 0) <= address(words, 0) && address(words, len(words)-1) <= address(buffer, len(buffer)-1)
	}
	pitch := len(words) / rows
	return array{words: words[from*pitch:], pitch: pitch, pinned: slices.ContainsFunc(p, holds)}
}

func address(words []float32, i int) uintptr { return uintptr(unsafe.Pointer(&words[i])) }
