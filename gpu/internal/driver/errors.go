//go:build cuda && cgo && linux && amd64

package driver

// #include <cuda.h>
import "C"

import (
	"fmt"
	"reflect"
)

// Error is a CUresult other than success.
type Error int

const errNoDevice = Error(C.CUDA_ERROR_NO_DEVICE)

func (e Error) Error() string {
	var name, text *C.char
	if C.cuGetErrorName(C.CUresult(e), &name) != C.CUDA_SUCCESS || C.cuGetErrorString(C.CUresult(e), &text) != C.CUDA_SUCCESS { //nolint:gocritic // it sees the code that cgo writes
		return fmt.Sprintf("CUDA error %d", int(e))
	}
	return C.GoString(name) + ": " + C.GoString(text)
}

// Explain puts what was being done in front of an error from gorgonia.org/cu, in the driver's own words.
// It returns nil for nil.
func Explain(doing string, err error) error {
	if err == nil {
		return nil
	}
	// The binding's error is a CUresult of an unexported type, and knows only the older codes.
	if code := reflect.ValueOf(err); code.CanInt() {
		err = Error(code.Int())
	}
	return fmt.Errorf("%s: %w", doing, err)
}

func check(doing string, result C.CUresult) error {
	if result == C.CUDA_SUCCESS {
		return nil
	}
	return fmt.Errorf("%s: %w", doing, Error(result))
}
