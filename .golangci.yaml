version: "2"
run:
  timeout: 20m
  build-tags: [bench, charts, dashboard, interop, nodes, peers, upgrade]
linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - gocyclo
    - gosec
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    # Imports go one way, as "Folders" in docs/architecture.md shows. Each rule lists what of ours a folder may use.
    depguard:
      rules:
        apis:
          list-mode: lax
          files: ["${base-path}/pkg/apis/**", "!$test"]
          deny: [&ours {pkg: github.com/espalier-fleet/espalier, desc: imports go only towards the folders before this one}]
          allow:
            - github.com/espalier-fleet/espalier/pkg/apis
        kube:
          list-mode: lax
          files: ["${base-path}/internal/kube/**", "!$test"]
          deny: [*ours]
          allow:
            - github.com/espalier-fleet/espalier/internal/version
            - github.com/espalier-fleet/espalier/pkg/apis
            - github.com/espalier-fleet/espalier/internal/kube
        process:
          list-mode: lax
          files: ["${base-path}/internal/process/**", "!$test"]
          deny: [*ours]
          allow:
            - github.com/espalier-fleet/espalier/internal/version
            - github.com/espalier-fleet/espalier/pkg/apis
            - github.com/espalier-fleet/espalier/internal/kube
            - github.com/espalier-fleet/espalier/internal/process
        protocol:
          list-mode: lax
          files: ["${base-path}/internal/protocol/**", "!$test"]
          deny: [*ours]
          allow:
            - github.com/espalier-fleet/espalier/internal/version
            - github.com/espalier-fleet/espalier/pkg/apis
            - github.com/espalier-fleet/espalier/internal/kube
            - github.com/espalier-fleet/espalier/internal/process
            - github.com/espalier-fleet/espalier/internal/protocol
        addon:
          list-mode: lax
          files: ["${base-path}/internal/addon/**", "!$test"]
          deny: [*ours]
          allow:
            - github.com/espalier-fleet/espalier/internal/version
            - github.com/espalier-fleet/espalier/pkg/apis
            - github.com/espalier-fleet/espalier/internal/kube
            - github.com/espalier-fleet/espalier/internal/process
            - github.com/espalier-fleet/espalier/internal/protocol
            - github.com/espalier-fleet/espalier/internal/addon
        fleet:
          list-mode: lax
          files: ["${base-path}/internal/fleet/**", "!$test"]
          deny: [*ours]
          allow:
            - github.com/espalier-fleet/espalier/internal/version
            - github.com/espalier-fleet/espalier/pkg/apis
            - github.com/espalier-fleet/espalier/internal/kube
            - github.com/espalier-fleet/espalier/internal/process
            - github.com/espalier-fleet/espalier/internal/protocol
            - github.com/espalier-fleet/espalier/internal/addon
            - github.com/espalier-fleet/espalier/internal/fleet
        explain:
          list-mode: lax
          files: ["${base-path}/internal/explain/**", "!$test"]
          deny: [*ours]
          allow:
            - github.com/espalier-fleet/espalier/internal/version
            - github.com/espalier-fleet/espalier/pkg/apis
            - github.com/espalier-fleet/espalier/internal/kube
            - github.com/espalier-fleet/espalier/internal/process
            - github.com/espalier-fleet/espalier/internal/protocol
            - github.com/espalier-fleet/espalier/internal/addon
            - github.com/espalier-fleet/espalier/internal/fleet
            - github.com/espalier-fleet/espalier/internal/explain
        install:
          list-mode: lax
          files: ["${base-path}/internal/install/**", "!$test"]
          deny: [*ours]
          allow:
            - github.com/espalier-fleet/espalier/internal/version
            - github.com/espalier-fleet/espalier/pkg/apis
            - github.com/espalier-fleet/espalier/internal/kube
            - github.com/espalier-fleet/espalier/internal/process
            - github.com/espalier-fleet/espalier/internal/protocol
            - github.com/espalier-fleet/espalier/internal/install
            - github.com/espalier-fleet/espalier/manifests
        agent:
          list-mode: lax
          files: ["${base-path}/pkg/agent/**", "!$test"]
          deny: [*ours]
          allow:
            - github.com/espalier-fleet/espalier/internal/version
            - github.com/espalier-fleet/espalier/pkg/apis
            - github.com/espalier-fleet/espalier/internal/kube
            - github.com/espalier-fleet/espalier/internal/process
            - github.com/espalier-fleet/espalier/internal/protocol
            - github.com/espalier-fleet/espalier/internal/install
            - github.com/espalier-fleet/espalier/pkg/agent
        control:
          list-mode: lax
          files: ["${base-path}/pkg/hub/internal/control/**", "!$test"]
          deny: [*ours]
          allow:
            - github.com/espalier-fleet/espalier/internal/version
            - github.com/espalier-fleet/espalier/pkg/apis
            - github.com/espalier-fleet/espalier/internal/kube
            - github.com/espalier-fleet/espalier/internal/process
            - github.com/espalier-fleet/espalier/internal/protocol
            - github.com/espalier-fleet/espalier/internal/addon
            - github.com/espalier-fleet/espalier/pkg/hub/internal/control
        agent-without-helm:
          files: ["${base-path}/pkg/agent/**", "${base-path}/internal/kube/**", "${base-path}/internal/process/**", "${base-path}/internal/protocol/**", "${base-path}/internal/install/**", "!$test"]
          deny:
            - {pkg: helm.sh/helm, desc: the agent renders nothing}
        engine-without-carvel:
          files: ["${base-path}/pkg/agent/internal/work/**", "!$test"]
          deny:
            - {pkg: github.com/espalier-fleet/espalier/internal/protocol/kapp, desc: the engine is handed a KindRule}
        gardener:
          files: ["$all", "!${base-path}/internal/addon/render/gardenlet/**", "!${base-path}/pkg/hub/internal/gardener/**", "!${base-path}/test/**"]
          deny:
            - {pkg: github.com/gardener/gardener, desc: Gardener's types stay in Gardener's folders}
    gocritic:
      enabled-checks: [initClause]
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments: [{allowedPackages: [github.com/espalier-fleet/espalier/test/harness]}]
    staticcheck:
      dot-import-whitelist: [github.com/espalier-fleet/espalier/test/harness]
    gocyclo:
      min-complexity: 24
    gosec:
      excludes:
        - G101 # Takes the names of Secrets for secrets.
        - G117 # Secrets are encoded on purpose, for files that only their owner reads.
        - G204 # The lab and the generator exist to run programs.
        - G304 # Files are named by the user who runs the program.
        - G404 # Jitter and port numbers need no secure randomness.
        - G703 # As G304.
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # Keeping v1alpha1's deprecated fields is what these are for.
      - path: pkg/hub/internal/webhook/conversion/|test/e2e/addon_test.go
        text: "SA1019: .*addon/v1alpha1"
formatters:
  enable: [gci, gofmt, golines]
  settings:
    golines:
      max-len: 160
      tab-len: 1
      reformat-tags: false
      chain-split-dots: false
    gci:
      sections: [standard, default, localmodule]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
