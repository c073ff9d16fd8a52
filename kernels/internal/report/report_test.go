package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/engine/backend"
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
	v := launch.Variant{Model: launch.Chip, Features: 64, Threads: 32, Lines: launch.ShortLine}
	shape := shapeOf(64, backend.OwnPast(8, 1), false)
	assert.Equal(t, 8, h100.residentWarps(v, shape, 255))
	assert.Equal(t, 12, h100.residentWarps(v, shape, 168))
	assert.Equal(t, 8, h100.residentWarps(v, shape, 169))
	assert.Equal(t, 164*1024/(8320+1024), a100.residentWarps(v, shape, 32))
}
