# The bundle for a GPU machine, and the peers. Paths are relative to the repository root, and the CUDA variables
# come from gpu/gpu.mk and the Python ones from python/python.mk. docs/gpu.md explains the targets.

BUNDLE := dist/gpu-bundle
BUNDLE_MIB := 52

bundle_flags = -tags "cuda $(bundle_tags)" $(release_flags)
# The packages whose tests use a GPU.
bundle_tests := ./bank ./gpu

.PHONY: gpu-commands gpu-bundle test-gpu-bundle lint-peers

# The two commands alone, which is all that the Docker image has.
gpu-commands: cuda-headers
	$(CUDA_ENV) go build $(bundle_flags) -o $(BUNDLE)/ ./cmd/gpubench ./cmd/rffbank

# With Parquet, the bundle would be over its limit. The tests have much in common, which xz finds with so long a window.
gpu-bundle: bundle_tags = noparquet
gpu-bundle: gpu-commands
	rm -rf dist/gpu-tests $(BUNDLE)/tests.tar.*
	$(CUDA_ENV) go test -c $(bundle_flags) -o dist/gpu-tests/ $(bundle_tests)
	XZ_OPT=--lzma2=preset=1,dict=32MiB tar -cJf $(BUNDLE)/tests.tar.xz -C dist/gpu-tests .
	install -D -m 644 peers/bench.py $(BUNDLE)/peers/bench.py
	install cmd/gpubench/check.sh $(BUNDLE)/
	@size=$$(du -sm --apparent-size $(BUNDLE) | cut -f1); echo "$(BUNDLE) is $$size MiB"; \
		test $$size -le $(BUNDLE_MIB) || { echo "The limit is $(BUNDLE_MIB) MiB." >&2; exit 1; }

test-gpu-bundle: gpu-bundle sim-driver
	$(SIM_ENV) RFFBANK_BUNDLE=$(CURDIR)/$(BUNDLE) go test -count=1 -run CheckScript ./cmd/gpubench

lint-peers: $(python_tools)
	cd peers && PATH="$(PYTHON_TOOLS)/bin:$$PATH" && ruff check && ruff format --check && mypy
