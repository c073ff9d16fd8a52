package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/kernels/internal/sass"
)

// loops returns every kernel as one loop of n multiply-adds, each with the given stall.
func loops(n, stall int) map[sass.Key]*sass.Kernel {
	schedule := sass.Schedule{Stall: stall, WriteBarrier: sass.Barriers, ReadBarrier: sass.Barriers}
	code := slices.Repeat([]sass.Instruction{{Opcode: "FFMA", Operands: []string{"R0"}, Schedule: schedule}}, n)
	code = append(code, sass.Instruction{Opcode: "BRA", Operands: []string{"0x0"}, Predicated: true})
	compiled := map[sass.Key]*sass.Kernel{}
	for _, arch := range architectures {
		for _, v := range launch.Variants() {
			compiled[sass.Key{Arch: arch, Name: v.Name()}] = &sass.Kernel{Registers: 255, Code: code}
		}
	}
	return compiled
}

func TestASpillOrAMissingKernelFails(t *testing.T) {
	compiled, key := loops(1, 1), sass.Key{Arch: "sm_80", Name: launch.Variants()[0].Name()}
	assert.NoError(t, checkCompiled(compiled))
	compiled[key].LocalBytes = 8
	assert.ErrorContains(t, checkCompiled(compiled), "8 bytes of spills")
	delete(compiled, key)
	assert.ErrorContains(t, checkCompiled(compiled), key.Name)
}

func TestASlowKernelOrAPathWithNoMatrixFails(t *testing.T) {
	all, err := workloads()
	require.NoError(t, err)
	// 132 multiprocessors issue 927 billion instructions a second, each for two filters here.
	table, err := rates(loops(1000, 1), all[:1])
	assert.NoError(t, err)
	assert.Contains(t, table, "| 64 | 8 | 500 | 1.85 |")
	_, err = rates(loops(1000, 3), all[:1])
	assert.ErrorContains(t, err, "is held to 1.6")
	_, err = rates(loops(300, 1), all[:1])
	assert.ErrorContains(t, err, "its matrix alone needs")
}

func TestOccupancyIsBoundByRegistersThenBySharedMemory(t *testing.T) {
	assert.Equal(t, 8, hopper.residentWarps(32, 8320, 255))
	assert.Equal(t, 12, hopper.residentWarps(32, 8320, 168))
	assert.Equal(t, 8, hopper.residentWarps(32, 8320, 169))
	assert.Equal(t, 164*1024/(8320+1024), ampere.residentWarps(32, 8320, 32))
}

func TestASlowJobOrACostlyArbiterFails(t *testing.T) {
	predict := jobs[0]
	assert.NoError(t, predict.check(h100, profile{steps: 10e-3, arbiters: 1e-3}))
	assert.ErrorContains(t, predict.check(h100, profile{steps: 10e-3, state: 2e-3}), "is held to 1.5")
	assert.ErrorContains(t, predict.check(geForce, profile{steps: 10e-3, arbiters: 2e-3}), "adds 20.0%")
}

func TestKernelsHideCopiesOnlyWhileTheLinkKeepsUp(t *testing.T) {
	// Each way takes a second.
	c, words := card{link: 4e6}, int(1e6)
	var slow, fast profile
	slow.overlap(c, 3, 10, 1, words, words)
	fast.overlap(c, 0.25, 10, 1, words, words)
	assert.InDelta(t, 0.2, slow.transfers, 1e-9)
	assert.InDelta(t, 0.2+0.75, fast.transfers, 1e-9)
}
