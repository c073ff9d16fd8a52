// Package kernels holds the CUDA C++ sources of the GPU backend, and the fatbins compiled from them, which
// `make fatbin` rebuilds. It is of use only to package gpu.
package kernels

import _ "embed" // for the fatbins

// Fatbin has machine code for compute capabilities 7.5, 8.x and 9.0.
//
//go:embed kernels.fatbin
var Fatbin string

// PTX is a fatbin that the driver compiles, for later cards.
//
//go:embed ptx.fatbin
var PTX string
