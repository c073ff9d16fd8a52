.DEFAULT_GOAL := build
.PHONY: build test test-portable race soak fuzz generate lint lint-go vet check-generated check-api cross release

# Tools that are not Go modules are fetched from conda-forge into .tools, with micromamba.
LINT_TOOLS := $(CURDIR)/.tools/lint
GENERATOR := cpu/internal/lanes/gen
GENERATED := cpu/internal/lanes/step_amd64.s cpu/internal/lanes/step_arm64.s cpu/internal/lanes/step_portable.go \
	kernels/abi.cuh kernels/constants.cuh kernels/variants.cuh python/rffbank/_functions.py docs/reference.md
APIDIFF := golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
FUZZ_TIME ?= 3m
# VERSION is what --version prints. It defaults to the commit.
VERSION ?= $(shell git describe --tags --always --dirty --abbrev=12 --long 2>/dev/null)
release_flags = -trimpath -ldflags '-s -w -X $(shell go list -m)/cmd/internal/version.release=$(VERSION)'

include gpu/gpu.mk
include cpu/neon.mk
include python/python.mk
include cmd/gpubench/bundle.mk

build:
	go build -o bin/ ./cmd/...

test:
	go test ./...

# go test gives the portable code only the small form of the conformance suite.
test-portable:
	go test ./cpu -run Conforms/portable -full

# The conformance suite has no concurrency that the bank's tests lack, and takes many minutes under the detector.
race:
	go test -race $$(go list ./... | grep -v '/cpu$$')

soak:
	go test ./bank -run Soak -v -timeout 0 -soak 100000000

fuzz:
	for package in ./bank ./internal/job/settingsfile $$(go list ./recording/...); do for target in $$(go test $$package -list '^Fuzz' | grep ^Fuzz); do \
		go test $$package -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 0s || exit; done; done

generate:
	go generate ./cpu/... ./internal/engine/launch ./internal/job/request

# Checks

lint: vet lint-go lint-peers check-cuda-format

# The linters open the files that cached findings and cgo's cached output name, by absolute path.
# So neither cache may be shared with another checkout, as they are under -trimpath.
vet lint-go: export GOFLAGS += -trimpath=false
lint-go: export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache

vet: cuda-headers
	go vet ./...
	$(CUDA_ENV) go vet -tags cuda ./...
	go vet -C $(GENERATOR) .

$(LINT_TOOLS)/bin/golangci-lint:
	@$(call need_micromamba,golangci-lint)
	micromamba create -q -y -p $(LINT_TOOLS) -c conda-forge golangci-lint=2.12.2

lint-go: $(LINT_TOOLS)/bin/golangci-lint cuda-headers
	$< run ./...
	$(CUDA_ENV) $< run --build-tags cuda,purego ./...
	cd $(GENERATOR) && $< run .

# avo hands out registers 16 to 31 freely, and only AVX-512 can encode those.
check-generated:
	@mkdir -p .tools/committed && cp $(GENERATED) .tools/committed
	$(MAKE) generate
	for file in $(GENERATED); do cmp .tools/committed/$${file##*/} $$file || exit; done
	! grep -E '\b[XY](1[6-9]|[23][0-9])\b' cpu/internal/lanes/step_amd64.s
	go mod tidy -diff

# .ci/api holds the API of each public package at the last release, as apidiff -w wrote it under GOFLAGS=-trimpath.
# apidiff succeeds whatever it finds, so its report must be empty. It also reports that the type behind
# bank.Damage is now in another internal package, which no program can tell.
check-api:
	@for released in .ci/api/*.export; do package=$$(basename $$released .export); \
		report=$$(go run $(APIDIFF) -incompatible $$released ./$$package) || exit; \
		report=$$(echo "$$report" | sed '/ to .*internal\/stage\.Mark$$/d'); \
		test -z "$$report" || { printf '%s breaks its released API:\n%s\n' $$package "$$report" >&2; exit 1; }; done

cross:
	for p in $(PLATFORMS); do CGO_ENABLED=0 GOOS=$${p%/*} GOARCH=$${p#*/} go build ./... || exit; done

# One archive for each of PLATFORMS, in dist/release. They have no GPU backend: for that, make cuda.
release:
	rm -rf dist/release
	for p in $(PLATFORMS); do name=rffbank-$${p%/*}-$${p#*/}; \
		CGO_ENABLED=0 GOOS=$${p%/*} GOARCH=$${p#*/} go build $(release_flags) -o dist/release/$$name/ ./cmd/... && \
		cp -R README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs dist/release/$$name && tar -C dist/release -czf dist/release/$$name.tar.gz $$name && \
		rm -r dist/release/$$name || exit; done
