// Package kernels holds the CUDA C++ sources of the GPU backend, and the fatbin compiled from them.
// It is of use only to package gpu.
package kernels

import _ "embed" // for Fatbin

// Fatbin has machine code for compute capabilities 7.5, 8.x and 9.0, and PTX for later ones.
// `make fatbin` rebuilds it.
//
//go:embed kernels.fatbin
var Fatbin string
