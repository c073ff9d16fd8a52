.DEFAULT_GOAL := build

.PHONY: build
build:
	go build -o bin/ ./cmd/...

include gpu/gpu.mk
-include cmd/gpubench/bundle.mk
