# The checks of NEON that an x86-64 Linux machine can make. On an arm64 machine, go test ./cpu runs it directly.

.PHONY: test-neon neon-timing

QEMU ?= $(CURDIR)/.tools/qemu/bin/qemu-execve-aarch64
LLVM_MCA ?= $(CURDIR)/.tools/llvm/bin/llvm-mca
NEON_TESTS := $(CURDIR)/.tools/cpu-arm64.test
# The reference is emulated too, and is slow for a large filter. So this leaves out those that only repeat a case
# at another size. With NEON_SUITE= the whole conformance suite runs, at full size.
NEON_SUITE ?= -test.short -test.skip '//steps/m=(32|33|48|50|60|65|96|100|110|128|135|140|258|301),|//steps/(cauchy|squared),m=64,'

$(CURDIR)/.tools/qemu/bin/qemu-execve-aarch64:
	@$(call need_micromamba,qemu-aarch64 and set QEMU to its path)
	micromamba create -q -y -p $(CURDIR)/.tools/qemu -c conda-forge qemu-execve-aarch64=10.2

$(CURDIR)/.tools/llvm/bin/llvm-mca:
	@$(call need_micromamba,llvm-mca and set LLVM_MCA to its path)
	micromamba create -q -y -p $(CURDIR)/.tools/llvm -c conda-forge llvm-tools=22.1

# The portable code is run too, since this compiler may fuse its multiply-adds and that for x86-64 does not.
test-neon: $(QEMU)
	CGO_ENABLED=0 GOARCH=arm64 go test -c -vet=off -o $(NEON_TESTS) ./cpu
	$(QEMU) $(NEON_TESTS) -test.run TestEachInstructionSetConforms/neon $(NEON_SUITE)
	$(QEMU) $(NEON_TESTS) -test.run 'TestEachCancellerConforms/(neon|portable)' -test.short
	$(QEMU) $(NEON_TESTS) -test.run 'TestEachInstructionSetConforms/portable/feeding/m=(12|14),'
	go test ./cpu -count 1 -run TestCheckpointMoves -peer '$(QEMU) $(NEON_TESTS)' -peer-set neon

neon-timing: $(LLVM_MCA)
	cpu/internal/lanes/neon-timing.sh $(LLVM_MCA)
