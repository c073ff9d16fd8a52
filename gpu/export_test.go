//go:build cuda && cgo && linux && amd64

package gpu

// ForgetVerdicts makes every kernel's next use its first.
func ForgetVerdicts() { verdicts.of = nil }
