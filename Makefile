GO ?= go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS := -s -w -X github.com/espalier-fleet/espalier/internal/version.version=$(VERSION)
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
CONTROLLER_GEN_VERSION := v0.23.0
CONTROLLER_GEN := .tools/controller-gen-$(CONTROLLER_GEN_VERSION)/controller-gen
# An empty value would run the tests against the simulated garden, which "make test" does.
override GARDENER_BIN := $(or $(GARDENER_BIN),$(CURDIR)/.tools/gardener)
unexport GARDENER_BIN
# The commit that defines stored format 1.
FORMAT1_COMMIT := 9b28a6e67b45fe141618b347c2134ce07ad14758
FORMAT1_BIN := .tools/format1
FUZZTIME ?= 10s
SEED ?= 1
FAULTS ?= 500
# Lab tests run programs that Go's test cache knows nothing of, hence -count=1.
GOTEST := $(GO) test -count=1 -timeout 40m $(TESTFLAGS)

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
IMAGES ?= hub agent
IMAGE_PLATFORMS ?= linux/amd64,linux/arm64
ENGINE ?= $(firstword $(foreach engine,docker podman buildah,$(if $(shell command -v $(engine)),$(engine))))
engine = $(or $(ENGINE),$(error Found no docker, podman or buildah: install one, or name it in ENGINE))
# Buildah 1.28 does not define BUILDPLATFORM for FROM, and would look for a builder of the target's platform.
build_platform = linux/$(patsubst x86_64,amd64,$(patsubst aarch64,arm64,$(shell uname -m)))
# These are for recipes that loop over IMAGES with the shell variable "image".
image_name = $(or $(REGISTRY),localhost)/espalier-$$image:$(VERSION)
image_flags = -f Dockerfile.$$image --build-arg VERSION='$(VERSION)' \
	$(foreach base,BUILDER_IMAGE RUNTIME_IMAGE,$(if $($(base)),--build-arg $(base)='$($(base))')) $(BUILDFLAGS)

.DEFAULT_GOAL := help
.PHONY: help build images push dist demo test test-unit test-latest test-race test-interop test-charts test-gardener test-proxy test-carvel test-cluster-api test-nodes test-chaos test-upgrade test-dashboard fuzz bench lint generate check-generated clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-16s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build the four programs into bin/
	$(GO) build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

images: ## Build the hub's and the agent's image for this machine, with ENGINE: docker, podman or buildah
	for image in $(IMAGES); do $(engine) build $(image_flags) -t "$(image_name)" . || exit 1; done

push: ## Build the images for IMAGE_PLATFORMS, and push them to REGISTRY
	$(if $(REGISTRY),,$(error Say where to push the images: make push REGISTRY=HOST/PATH))
ifeq ($(notdir $(firstword $(ENGINE))),docker)
	for image in $(IMAGES); do \
		$(engine) buildx build $(image_flags) --platform $(IMAGE_PLATFORMS) -t "$(image_name)" --push $(PUSHFLAGS) . || exit 1; \
	done
else
	@# A build adds to a list that exists, so one left by a failed push must go first.
	for image in $(IMAGES); do \
		list="localhost/espalier-$$image-list:$(VERSION)"; \
		$(engine) manifest rm "$$list" >/dev/null 2>&1; \
		$(engine) build $(image_flags) --build-arg BUILDPLATFORM=$(build_platform) --platform $(IMAGE_PLATFORMS) --manifest "$$list" . && \
		$(engine) manifest push --all --rm $(PUSHFLAGS) "$$list" "docker://$(image_name)" || exit 1; \
	done
endif

dist: ## Build a release archive for each of PLATFORMS, and their checksums, into dist/
	rm -rf dist
	for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name="espalier-$(VERSION)-$$os-$$arch"; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch $(GO) build -trimpath -ldflags '$(LDFLAGS)' -o "dist/$$name/" ./cmd/... && \
		cp LICENSE NOTICE "dist/$$name/" && tar -C dist -czf "dist/$$name.tar.gz" "$$name" && rm -r "dist/$$name" || exit 1; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz >checksums.txt

demo: build ## Walk through the main job on three local clusters
	$(GO) build -o .tools/demo ./hack/demo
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

test-proxy: build ## Reach a cluster through OCM's cluster-proxy and managed-serviceaccount, whose programs are in PROXY_BIN
	ESPALIER_BIN='$(CURDIR)/bin' $(GOTEST) -v -tags peers ./test/proxy

test-carvel: build ## Test Carvel packages against kapp-controller, whose programs are in CARVEL_BIN
	ESPALIER_BIN='$(CURDIR)/bin' $(GOTEST) -v -tags peers ./test/carvel

test-cluster-api: build ## Test against Cluster API's controllers and clusterctl, whose programs are in CAPI_BIN
	ESPALIER_BIN='$(CURDIR)/bin' $(GOTEST) -v -tags peers ./test/clusterapi

test-nodes: build ## Build the images, and test them as pods on real nodes; needs root
	ESPALIER_BIN='$(CURDIR)/bin' $(GOTEST) -v -tags nodes ./test/nodes

test-chaos: build ## Inject FAULTS faults, chosen by SEED, into a busy fleet; 500 take about 15 minutes
	ESPALIER_BIN='$(CURDIR)/bin' $(GOTEST) -timeout 0 -v ./test/chaos -chaos.seed=$(SEED) -chaos.faults=$(FAULTS)

test-upgrade: build $(FORMAT1_BIN)/espalier ## Upgrade a fleet that the programs of format 1 made, which are built once from git's history
	ESPALIER_BIN='$(CURDIR)/bin' FORMAT1_BIN='$(CURDIR)/$(FORMAT1_BIN)' $(GOTEST) -v -tags upgrade ./test/upgrade

test-dashboard: build ## Test the dashboard's page in the chromium on the path; SCREENSHOTS names a folder for pictures
	ESPALIER_BIN='$(CURDIR)/bin' SCREENSHOTS='$(abspath $(SCREENSHOTS))' $(GOTEST) -v -tags dashboard ./test/dashboard

fuzz: ## Fuzz each parser for FUZZTIME
	@git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		$(GO) test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) "./$$(dirname "$$file")" || exit 1; \
	done

bench: build ## Measure the figures in docs/performance.md; with OCM_BIN, those of stock OCM too; with FLEET_BIN and CHARTS, of Rancher Fleet
	ESPALIER_BIN='$(CURDIR)/bin' $(GOTEST) -timeout 0 -v -tags bench ./test/bench

lint: $(GOLANGCI_LINT) ## Run go vet and golangci-lint, on tests too
	$(GO) vet -tags bench,charts,dashboard,interop,nodes,peers,upgrade ./...
	$(GOLANGCI_LINT) run ./...

generate: $(CONTROLLER_GEN) ## Regenerate the CRDs, deep-copy code and docs/reference, and tidy go.mod
	$(GO) mod tidy
	rm -rf .tools/crds
	$(CONTROLLER_GEN) object crd paths=./pkg/apis/... output:crd:dir=.tools/crds
	$(GO) run ./hack/gencrds .tools/crds manifests/crds
	$(CONTROLLER_GEN) crd:maxDescLen=0 paths=sigs.k8s.io/cluster-api/api/core/v1beta2 output:crd:dir=.tools/cluster-api
	cp .tools/cluster-api/cluster.x-k8s.io_clusters.yaml .tools/cluster-api/cluster.x-k8s.io_machines.yaml test/e2e/testdata/
	$(GO) run -ldflags '-s -w' ./hack/genreference

check-generated: generate ## Fail if generated files differ from what is committed
	@stale="$$(git status --porcelain -- go.mod go.sum docs/reference manifests/crds pkg/apis/*/zz_* test/e2e/testdata)"; test -z "$$stale" || \
		{ printf '%s\nThese files are out of date: run "make generate" and commit them.\n' "$$stale" >&2; exit 1; }

clean: ## Remove what was built here
	rm -rf bin dist .tools

$(GOLANGCI_LINT):
	GOBIN='$(CURDIR)/$(@D)' CGO_ENABLED=0 $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(CONTROLLER_GEN):
	GOBIN='$(CURDIR)/$(@D)' $(GO) install sigs.k8s.io/controller-tools/cmd/controller-gen@$(CONTROLLER_GEN_VERSION)

$(FORMAT1_BIN)/espalier:
	@git cat-file -e $(FORMAT1_COMMIT) || { echo 'This checkout lacks commit $(FORMAT1_COMMIT): run "git fetch --unshallow" in a clone.' >&2; exit 1; }
	rm -rf $(@D) $(@D)-source
	mkdir -p $(@D)-source
	git archive $(FORMAT1_COMMIT) | tar -x -C $(@D)-source
	$(GO) build -C $(@D)-source -buildvcs=false -o bin/ \
		-ldflags '-s -w -X github.com/espalier-fleet/espalier/internal/program.version=9b28a6e' ./cmd/espalier ./cmd/espalier-hub ./cmd/espalier-agent
	mv $(@D)-source/bin $(@D)
	rm -rf $(@D)-source

$(GARDENER_BIN)/gardenlet.tgz: test/gardener/programs/go.sum test/gardener/programs/checkconfig/main.go
	$(GO) build -C test/gardener/programs -ldflags '-s -w' -o '$(GARDENER_BIN)/' tool ./checkconfig
	$(GO) run -C test/gardener/programs ./packchart '$@'
