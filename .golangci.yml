version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - makezero
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        internal:
          files: ["**/internal/**", "!**/internal/dev/bench/**", "!$test"]
          deny:
            - { pkg: flakeboard/collect, desc: imports point from collect to internal }
            - { pkg: flakeboard/render, desc: imports point from render to internal }
        collect:
          files: ["**/collect/*.go"]
          deny:
            - { pkg: flakeboard/render, desc: collect and render meet only in the store }
        render:
          files: ["**/render/*.go", "!$test"]
          deny:
            - { pkg: flakeboard/collect, desc: collect and render meet only in the store }
            - { pkg: flakeboard/internal/source/buildbot, desc: render never touches the network }
        flake:
          files: ["**/internal/analysis/flake/*.go", "!$test"]
          deny:
            - { pkg: os, desc: verdicts are pure functions }
            - { pkg: net, desc: verdicts are pure functions }
            - { pkg: flakeboard/internal/store, desc: verdicts are pure functions }
        sql:
          files: ["$all", "!**/internal/store/*.go", "!$test"]
          deny:
            - { pkg: database/sql, desc: all SQL lives in internal/store }
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: _test\.go, linters: [gocognit, unparam] }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [flakeboard]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  timeout: 20m
