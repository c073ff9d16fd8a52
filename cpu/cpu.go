// Package cpu holds the backends that need no cgo: a plain float64 reference, and a tuned float32 backend.
// Programs use them through package bank.
package cpu

import (
	"github.com/rffbank/rffbank/cpu/internal/reference"
	"github.com/rffbank/rffbank/internal/backend"
)

// NewReference returns the float64 backend that all others are checked against. It runs every rule.
func NewReference(spec backend.Spec, threads int) backend.Backend {
	return reference.New(spec, threads)
}
