//go:build !(amd64 || arm64) || purego

package lanes

func vectorSets() []InstructionSet { return nil }
