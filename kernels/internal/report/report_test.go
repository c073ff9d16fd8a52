package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rffbank/rffbank/internal/launch"
	"github.com/rffbank/rffbank/kernels/internal/sass"
)

// loops returns every kernel as one loop of n instructions.
func loops(n int) map[sass.Key]*sass.Kernel {
	code := append(slices.Repeat([]sass.Instruction{{Opcode: "FFMA", Target: -1}}, n-1), sass.Instruction{Opcode: "BRA", Predicated: true})
	compiled := map[sass.Key]*sass.Kernel{}
	for _, arch := range architectures {
		for _, v := range launch.Variants() {
			compiled[sass.Key{Arch: arch, Name: v.Name()}] = &sass.Kernel{Registers: 128, Code: code}
		}
	}
	return compiled
}

func TestEachBudgetCanFail(t *testing.T) {
	compiled, key := loops(mostInstructions), sass.Key{Arch: "sm_80", Name: launch.Variants()[0].Name()}
	assert.NoError(t, checkComplete(compiled))
	assert.NoError(t, checkBudgets(compiled))
	assert.ErrorContains(t, checkBudgets(loops(mostInstructions+1)), "601 instructions")
	assert.ErrorContains(t, checkBudgets(loops(100)), "100 instructions")
	compiled[key].LocalBytes = 8
	assert.ErrorContains(t, checkBudgets(compiled), "8 bytes of spills")
	delete(compiled, key)
	assert.ErrorContains(t, checkComplete(compiled), key.Name)
}

func TestOccupancyIsBoundByRegistersThenBySharedMemory(t *testing.T) {
	assert.Equal(t, 8, cards[1].residentWarps(headline, 255))
	assert.Equal(t, 12, cards[1].residentWarps(headline, 168))
	assert.Equal(t, 8, cards[1].residentWarps(headline, 169))
	assert.Equal(t, 164*1024/(8320+1024), cards[0].residentWarps(headline, 32))
}
