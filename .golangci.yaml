version: "2"
run:
  timeout: 20m
  build-tags: [bench, charts, dashboard, interop, nodes, upgrade]
linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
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
  enable: [gci, gofmt]
  settings:
    gci:
      sections: [standard, default, localmodule]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
