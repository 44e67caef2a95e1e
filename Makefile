VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
TESTFLAGS ?=
TOOLS := $(CURDIR)/.tools
EXE := $(shell go env GOEXE)

# Tools are pinned here, to keep them out of the product's go.mod.
golangci-lint := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
buf := github.com/bufbuild/buf/cmd/buf@v1.75.0
protoc-gen-go := google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
protoc-gen-go-grpc := google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
tool = GOBIN="$(TOOLS)" go install $($(1))

.PHONY: help run demo build test lint vet generate bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-10s %s\n", $$1, $$2 }' Makefile

run: build ## Run the app
	bin/yesman$(EXE)

demo: build ## Run the app against a simulated Antigravity
	bin/yesman$(EXE) demo

build: ## Build bin/yesman
	go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/ ./cmd/yesman

test: ## Run the tests
	go test $(TESTFLAGS) ./...

lint: ## Run golangci-lint for the three systems
	$(call tool,golangci-lint)
	for system in linux windows darwin; do GOOS=$$system CGO_ENABLED=0 "$(TOOLS)/golangci-lint" run --allow-parallel-runners || exit 1; done

vet: ## Type-check and vet for the three systems
	for system in linux windows darwin; do GOOS=$$system CGO_ENABLED=0 go vet ./... || exit 1; done

generate: ## Remake the protobuf code and the icons
	$(call tool,buf)
	$(call tool,protoc-gen-go)
	$(call tool,protoc-gen-go-grpc)
	cd lsclient/lspb && PATH="$(TOOLS):$$PATH" buf generate
	go generate ./...

bench: build ## Measure the built program against simulated servers (Linux)
	go run ./internal/bench bin/yesman
