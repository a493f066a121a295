GO ?= go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS := -s -w -X github.com/espalier-fleet/espalier/internal/program.version=$(VERSION)
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
CONTROLLER_GEN_VERSION := v0.23.0
CONTROLLER_GEN := .tools/controller-gen-$(CONTROLLER_GEN_VERSION)/controller-gen
GARDENER_BIN ?= $(CURDIR)/.tools/gardener
unexport GARDENER_BIN
FUZZTIME ?= 10s
# Lab tests run programs that Go's test cache knows nothing of, hence -count=1.
GOTEST := $(GO) test -count=1 -timeout 40m $(TESTFLAGS)

.DEFAULT_GOAL := help
.PHONY: help build demo test test-unit test-latest test-race test-interop test-charts test-gardener fuzz bench lint generate check-generated clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-16s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build the four programs into bin/
	$(GO) build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

demo: build ## Walk through the main job on three local clusters
	$(GO) build -o .tools/demo ./internal/demo
	@.tools/demo

test: build ## Run the unit tests, and the lab tests on real API servers
	ESPALIER_BIN='$(CURDIR)/bin' $(GOTEST) ./...

test-unit: ## Run only the tests that need no lab
	$(GO) test -short ./...

test-latest: ## Run the tests on Kubernetes 1.37, which is built from source once
	ESPALIER_LAB_KUBERNETES=1.37.2 $(MAKE) test

test-race: ## Run the tests, and the programs under test, with the race detector
	$(GO) build -race -o .tools/race/ ./cmd/...
	ESPALIER_BIN='$(CURDIR)/.tools/race' $(GOTEST) -race ./...

test-interop: build ## Test against stock OCM and clusteradm v1.3.1, whose programs are in OCM_BIN
	ESPALIER_BIN='$(CURDIR)/bin' $(GOTEST) -v -tags interop ./test/interop

test-charts: build ## Install the published charts in CHARTS, and compare them with what the program HELM prints
	ESPALIER_BIN='$(CURDIR)/bin' $(GOTEST) -v -tags charts ./test/charts

test-gardener: build $(GARDENER_BIN)/gardenlet.tgz ## Test gardenlets against Gardener's own servers and chart, which are built once
	ESPALIER_BIN='$(CURDIR)/bin' GARDENER_BIN='$(GARDENER_BIN)' $(GOTEST) -v ./test/gardener

fuzz: ## Fuzz each parser for FUZZTIME
	@git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		$(GO) test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) "./$$(dirname "$$file")" || exit 1; \
	done

bench: build ## Measure the figures in docs/performance.md
	ESPALIER_BIN='$(CURDIR)/bin' $(GOTEST) -v -tags bench ./test/bench

lint: $(GOLANGCI_LINT) ## Run go vet and golangci-lint, on tests too
	$(GO) vet -tags bench,charts,interop ./...
	$(GOLANGCI_LINT) run ./...

generate: $(CONTROLLER_GEN) ## Regenerate the CRDs and deep-copy code, and tidy go.mod
	$(GO) mod tidy
	$(GO) generate ./...
	$(CONTROLLER_GEN) object crd paths=./pkg/apis/... output:crd:dir=manifests/crds/hub
	$(CONTROLLER_GEN) crd:maxDescLen=0 paths=sigs.k8s.io/cluster-api/api/core/v1beta2 output:crd:dir=.tools/cluster-api
	cp .tools/cluster-api/cluster.x-k8s.io_clusters.yaml .tools/cluster-api/cluster.x-k8s.io_machines.yaml test/e2e/testdata/

check-generated: generate ## Fail if generated files differ from what is committed
	@stale="$$(git status --porcelain -- go.mod go.sum manifests/crds pkg/apis/*/zz_* test/e2e/testdata)"; test -z "$$stale" || \
		{ printf '%s\nThese files are out of date: run "make generate" and commit them.\n' "$$stale" >&2; exit 1; }

clean: ## Remove what was built here
	rm -rf bin .tools

$(GOLANGCI_LINT):
	GOBIN='$(CURDIR)/$(@D)' CGO_ENABLED=0 $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(CONTROLLER_GEN):
	GOBIN='$(CURDIR)/$(@D)' $(GO) install sigs.k8s.io/controller-tools/cmd/controller-gen@$(CONTROLLER_GEN_VERSION)

$(GARDENER_BIN)/gardenlet.tgz: test/gardener/programs/go.sum
	$(GO) build -C test/gardener/programs -ldflags '-s -w' -o '$(GARDENER_BIN)/' tool
	$(GO) run -C test/gardener/programs ./packchart '$@'
