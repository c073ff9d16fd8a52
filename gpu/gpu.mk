# The GPU targets. Paths are relative to the repository root. docs/gpu.md explains them.

# The compiler that made the committed fatbin. Another version makes other bytes.
NVCC_VERSION := 12.9.86
CLANG_FORMAT_VERSION := 22

CUDA_TOOLS := $(CURDIR)/.tools/cuda
cuda_candidates := $(CUDA_HOME) $(CUDA_PATH) $(patsubst %/bin/nvcc,%,$(shell command -v nvcc)) /usr/local/cuda /opt/cuda
cuda_headers := $(wildcard $(foreach d,$(cuda_candidates),$d/include/cuda.h $d/targets/x86_64-linux/include/cuda.h))
cuda_compilers := $(foreach d,$(cuda_candidates),$(if $(wildcard $d/bin/cuobjdump),$(if $(findstring \
	V$(NVCC_VERSION),$(shell $d/bin/nvcc --version 2>/dev/null)),$d/bin/nvcc)))

# Any installed toolkit has good enough headers. What is not installed goes into .tools.
CUDA_HEADER := $(firstword $(cuda_headers) $(CUDA_TOOLS)/targets/x86_64-linux/include/cuda.h)
NVCC := $(firstword $(cuda_compilers) $(CUDA_TOOLS)/bin/nvcc)
CLANG_FORMAT ?= $(if $(findstring version $(CLANG_FORMAT_VERSION).,$(shell clang-format --version \
	2>/dev/null)),$(shell command -v clang-format),$(CURDIR)/.tools/clang-format/bin/clang-format)

# Put $(CUDA_ENV) before any go command that has -tags cuda, and make its target depend on cuda-headers.
CUDA_INCLUDES := -I$(CURDIR)/gpu/cuda13 -I$(patsubst %/,%,$(dir $(CUDA_HEADER)))
CUDA_CGO_CFLAGS := -O2 -Wno-deprecated-declarations $(CUDA_INCLUDES)
# The empty libcuda.so comes first, or some linkers would tie the program to a driver that this machine has.
CUDA_ENV := CGO_ENABLED=1 CGO_CFLAGS="$(CUDA_CGO_CFLAGS)" CGO_LDFLAGS=-L$(CURDIR)/gpu/internal/driver

# With $(SIM_ENV) before it, a program built with -tags cuda runs on the simulated driver.
SIM_DIR := $(CURDIR)/.tools/sim
SIM_ENV := LD_LIBRARY_PATH=$(SIM_DIR)/plain RFFBANK_REQUIRE_GPU=1

kernel_sources := $(wildcard kernels/*.cu kernels/*.cuh)
sim_sources := $(wildcard gpu/internal/sim/libcuda/*.cpp)
sim_headers := $(wildcard gpu/internal/sim/libcuda/*.h)
formatted_sources := $(kernel_sources) $(sim_sources) $(sim_headers) gpu/internal/driver/lazy.c gpu/cuda13/cuda.h

.PHONY: cuda cuda-headers fatbin driver-symbols check-kernels kernel-report kernel-timing sim-driver test-gpu \
	test-gpu-sim test-gpu-sim-forward test-gpu-sim-reverse test-gpu-sim-sanitized test-gpu-sim-races check-cuda-format cuda-format

cuda: cuda-headers
	$(CUDA_ENV) go build -tags cuda -o bin/ ./cmd/...

cuda-headers: $(CUDA_HEADER)

# Toolchain

need_micromamba = command -v micromamba >/dev/null || \
	{ echo "Install $(1), or put micromamba on PATH and make will fetch it into .tools." >&2; exit 1; }

$(CUDA_TOOLS)/bin/nvcc:
	@$(call need_micromamba,the CUDA toolkit (nvcc $(NVCC_VERSION) to compile kernels) and set CUDA_HOME)
	micromamba create -q -y -p $(CUDA_TOOLS) -c conda-forge cuda-version=12.9 cuda-nvcc-tools=$(NVCC_VERSION) \
		cuda-nvcc-dev_linux-64=$(NVCC_VERSION) cuda-cudart-dev_linux-64 cuda-cuobjdump cuda-nvdisasm

$(CUDA_TOOLS)/targets/x86_64-linux/include/cuda.h: | $(CUDA_TOOLS)/bin/nvcc ;

$(CURDIR)/.tools/clang-format/bin/clang-format:
	@$(call need_micromamba,clang-format $(CLANG_FORMAT_VERSION))
	micromamba create -q -y -p $(CURDIR)/.tools/clang-format -c conda-forge clang-format=$(CLANG_FORMAT_VERSION)

# Kernels

# -fmad=false leaves exactly the fused multiply-adds that the source spells out.
nvcc_flags := -std=c++17 -O3 -fmad=false -ftz=true -Werror all-warnings -Xfatbin -compress-all --threads 0
nvcc_flags_kernels := -gencode 'arch=compute_75,code=[sm_75,sm_80,sm_90]'
# Only drivers from CUDA 12.4 on read this compression. The PTX needs a newer one anyway, and the machine code does not.
nvcc_flags_ptx := -gencode arch=compute_90,code=compute_90 --compress-mode=size
fatbins := .tools/kernels.fatbin .tools/ptx.fatbin

.tools/%.fatbin: $(kernel_sources) gpu/gpu.mk | $(NVCC)
	@mkdir -p $(@D)
	$(NVCC) $(nvcc_flags) $(nvcc_flags_$*) -fatbin -o $@ kernels/kernels.cu

fatbin: $(fatbins)
	cp $^ kernels/

list_symbols := gpu/internal/driver/symbols.sh $(CUDA_INCLUDES)

driver-symbols: cuda-headers
	$(list_symbols) > gpu/internal/driver/symbols.h

kernel_report := PATH="$(dir $(NVCC)):$$PATH" go run ./kernels/internal/report

kernel-report: | $(NVCC)
	@$(kernel_report) kernels/kernels.fatbin registers

# With KERNEL=NAME it lists that kernel's step, and where the time goes.
kernel-timing: | $(NVCC)
	@echo "Billions of steps a second on an H100, modelled and not measured."
	@$(kernel_report) kernels/kernels.fatbin $(if $(KERNEL),profile $(KERNEL),rates)
ifndef KERNEL
	@echo; echo "Milliseconds a block from host to host, and billions of outputs a second, modelled likewise."
	@$(kernel_report) kernels/kernels.fatbin jobs
endif

check-kernels: $(fatbins) cuda-headers
	@for file in $(notdir $(fatbins)); do cmp -s .tools/$$file kernels/$$file || \
		{ echo "kernels/$$file is out of date: run make fatbin" >&2; exit 1; }; done
	@$(list_symbols) | cmp -s - gpu/internal/driver/symbols.h || \
		{ echo "gpu/internal/driver/symbols.h is out of date: run make driver-symbols" >&2; exit 1; }
	$(kernel_report) kernels/kernels.fatbin registers
	$(kernel_report) kernels/kernels.fatbin rates
	$(kernel_report) -quoted-in docs/gpu.md kernels/kernels.fatbin jobs

check-cuda-format: | $(CLANG_FORMAT)
	$(CLANG_FORMAT) --dry-run -Werror $(formatted_sources)

cuda-format: | $(CLANG_FORMAT)
	$(CLANG_FORMAT) -i $(formatted_sources)

# Simulated driver

# Without -Bsymbolic its calls to its own functions could go to another library's.
sim_flags := -std=c++17 -shared -fPIC -Wl,-Bsymbolic -fno-semantic-interposition -march=x86-64-v3 -ffp-contract=off \
	-fno-math-errno -fno-strict-aliasing -Wall -Werror -Wno-unknown-pragmas -Ikernels $(CUDA_INCLUDES)
sim_flags_plain := -O2
# AddressSanitizer cannot follow the fibers' stacks. The bounds checks of the other cover the arrays on them.
sim_flags_sanitized := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all --param asan-stack=0

$(SIM_DIR)/%/libcuda.so.1: $(sim_sources) $(sim_headers) $(kernel_sources) gpu/gpu.mk | $(CUDA_HEADER)
	@mkdir -p $(@D)
	$(CXX) $(sim_flags) $(sim_flags_$*) -o $@.part $(sim_sources)
	@mv $@.part $@

# Only the kernels report their accesses, and they report them to races.cpp.
sim_kernels := gpu/internal/sim/libcuda/kernels.cpp
$(SIM_DIR)/races/libcuda.so.1: $(sim_sources) $(sim_headers) $(kernel_sources) gpu/gpu.mk | $(CUDA_HEADER)
	@mkdir -p $(@D)
	$(CXX) $(sim_flags) -O1 -fsanitize=thread --param tsan-instrument-func-entry-exit=0 -c -o $@.o $(sim_kernels)
	$(CXX) $(sim_flags) -O2 -o $@.part $@.o $(filter-out $(sim_kernels),$(sim_sources))
	@mv $@.part $@

sim-driver: $(SIM_DIR)/plain/libcuda.so.1

# Tests. The first argument is the environment of the test binaries, which Go's cache of results cannot see into.
# The second is more flags.
define gpu_tests
$(CUDA_ENV) go test -tags cuda -count=1 -exec 'env $(1)' ./gpu/... $(2)
$(CUDA_ENV) go test -tags cuda -count=1 -exec 'env $(1)' -run GPU ./bank/...
endef

test-gpu: cuda-headers
	$(call gpu_tests,RFFBANK_REQUIRE_GPU=1)

test-gpu-sim: cuda-headers
	$(MAKE) -j2 --output-sync --no-print-directory test-gpu-sim-sanitized test-gpu-sim-races test-gpu-sim-forward \
		test-gpu-sim-reverse

test-gpu-sim-forward: sim-driver
	$(call gpu_tests,$(SIM_ENV))

test-gpu-sim-reverse: sim-driver
	$(call gpu_tests,$(SIM_ENV) RFFBANK_SIM_ORDER=reverse)

test-gpu-sim-races: $(SIM_DIR)/races/libcuda.so.1
	$(call gpu_tests,LD_LIBRARY_PATH=$(<D) RFFBANK_REQUIRE_GPU=1 RFFBANK_REQUIRE_RACES=1,-short)

# Go has its own handler for SIGSEGV, and does not free its memory on exit.
test-gpu-sim-sanitized: $(SIM_DIR)/sanitized/libcuda.so.1
	$(call gpu_tests,LD_LIBRARY_PATH=$(<D) RFFBANK_REQUIRE_GPU=1 LD_PRELOAD=$(shell $(CXX) \
		-print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0:handle_segv=0:use_sigaltstack=0,-short)
