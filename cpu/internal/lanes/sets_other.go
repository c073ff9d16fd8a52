//go:build !amd64 || purego

package lanes

func vectorSets() []InstructionSet { return nil }
