DESCRIBED := $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
VERSION ?= $(DESCRIBED)
TESTFLAGS ?=
TOOLS := $(CURDIR)/.tools
# The real agents take about 1 GB, and are installed here once.
AGENTS ?= $(TOOLS)/agents
DIST_PATH := $(TOOLS):$(TOOLS)/conda/bin:$(PATH)
EXE := $(shell go env GOEXE)
SYSTEM := $(shell go env GOOS)
PACKAGING := internal/dev/packaging
# Only the macOS tray needs cgo. Without it the program is static, and uses less memory.
CGO := $(if $(filter darwin,$(SYSTEM)),1,0)
# Without gRPC's debug pages, and with no inlining in our own packages, the program stays under 25 MB.
# .goreleaser.yaml has the same flags.
SMALL := -tags=grpcnotrace -gcflags=yesman/...=-l

# Tools are pinned here, to keep them out of the product's go.mod.
golangci-lint := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
buf := github.com/bufbuild/buf/cmd/buf@v1.75.0
protoc-gen-go := google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
protoc-gen-go-grpc := google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
GORELEASER := 2.11.2
goreleaser := github.com/goreleaser/goreleaser/v2@v$(GORELEASER)
go-winres := github.com/tc-hib/go-winres@v0.3.3
actionlint := github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
tool = GOBIN="$(TOOLS)" go install $($(1))

.PHONY: help run demo build test test-agents lint lint-js vet generate bench install uninstall dist check-dist lint-scripts test-windows

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-13s %s\n", $$1, $$2 }' Makefile

run: build ## Run the app
	bin/yesman$(EXE)

demo: build ## Run the app against a simulated Antigravity
	bin/yesman$(EXE) demo

build: ## Build bin/yesman
	CGO_ENABLED=$(CGO) go build $(SMALL) -trimpath -ldflags '-s -w -funcalign=16 -X main.version=$(VERSION)' -o bin/ ./cmd/yesman

test: ## Run the tests
	go test $(TESTFLAGS) ./...

test-agents: build ## Test with the real terminal agents, sealed off (Linux); NEWEST=1 tries their newest versions
	YESMAN_TEST_AGENTS="$(abspath $(AGENTS))" YESMAN_TEST_AGENTS_NEWEST="$(NEWEST)" YESMAN_TEST_PROGRAM="$(CURDIR)/bin/yesman" \
		go test -count=1 -parallel 3 -timeout 60m $(TESTFLAGS) ./internal/dev/agents

lint-js: ## Run ESLint on every JavaScript file
	npm ci --prefix .ci/eslint --ignore-scripts --no-audit --no-fund
	.ci/eslint/node_modules/.bin/eslint --config .ci/eslint/eslint.config.js --max-warnings 0 .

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
	go test -C watcher -run '^TestNights$$' -timeout 1h -nights 100
	go run ./internal/dev/bench bin/yesman

# PREFIX, APPDIR and DESTDIR reach install.sh through the environment.
install: build ## Install under PREFIX (by default ~/.local), in place of a running copy
ifeq ($(SYSTEM),windows)
	bin/yesman.exe install
else
ifeq ($(SYSTEM),darwin)
	$(PACKAGING)/bundle.sh $(VERSION) bin bin/yesman
endif
	cp assets/icons/app.png bin/yesman.png
	FROM=bin $(PACKAGING)/install.sh
endif

uninstall: ## Undo install and remove the login entry; settings, history and checkpoints stay
ifeq ($(SYSTEM),windows)
	go run ./cmd/yesman uninstall
else
	$(PACKAGING)/install.sh --uninstall
endif

# A GoReleaser that is on PATH is used. Otherwise conda-forge's takes seconds, and building it some minutes.
dist: build ## Write the Linux and Windows packages to dist/ (on a Mac, YesMan.app)
ifneq ($(SYSTEM),darwin)
	PATH="$(DIST_PATH)"; command -v goreleaser || \
		{ command -v micromamba && micromamba create -y -q -p "$(TOOLS)/conda" -c conda-forge goreleaser=$(GORELEASER); } || \
		$(call tool,goreleaser)
	$(call tool,go-winres)
endif
	PATH="$(DIST_PATH)" $(PACKAGING)/dist.sh $(VERSION)

check-dist: ## Inspect dist/, install its packages in a scratch folder and try them (Linux)
	$(call tool,go-winres)
	PATH="$(TOOLS):$$PATH" $(PACKAGING)/check.sh

lint-scripts: ## Run actionlint on the workflow and shellcheck on the scripts
	$(call tool,actionlint)
	"$(TOOLS)/actionlint"
	shellcheck .ci/run $(PACKAGING)/*.sh .ci/wine/*.sh

test-windows: ## Test the Windows build under Wine 10 (Linux, as root); screenshots go to bin/wine/
	.ci/wine/run.sh
