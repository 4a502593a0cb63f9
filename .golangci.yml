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
        # Each stage lists the packages of this module that it may import.
        text:
          list-mode: lax
          files: ["**/internal/text/**", "!$test"]
          allow:
            - flakeboard/internal/text
          deny:
            - &stage { pkg: flakeboard/, desc: a stage imports only earlier ones; see docs/architecture.md }
        cienv:
          list-mode: lax
          files: ["**/internal/cienv/**", "!$test"]
          deny:
            - *stage
        history:
          list-mode: lax
          files: ["**/internal/history/**", "!$test"]
          allow:
            - flakeboard/internal/history
          deny:
            - *stage
        config:
          list-mode: lax
          files: ["**/internal/config/**", "!$test"]
          allow:
            - flakeboard/internal/text
            - flakeboard/internal/history
            - flakeboard/internal/config
          deny:
            - *stage
        format:
          list-mode: lax
          files: ["**/internal/format/**", "!$test"]
          allow:
            - flakeboard/internal/text
            - flakeboard/internal/history
            - flakeboard/internal/config/layout
            - flakeboard/internal/format
          deny:
            - *stage
            - &offline { pkg: net/http, desc: only sources use the network }
        source:
          list-mode: lax
          files: ["**/internal/source/**", "!$test"]
          allow:
            - flakeboard/internal/text
            - flakeboard/internal/history
            - flakeboard/internal/config
            - flakeboard/internal/format
            - flakeboard/internal/source
            - flakeboard/internal/cienv
          deny:
            - *stage
        store:
          list-mode: lax
          files: ["**/internal/store/**", "!$test"]
          allow:
            - flakeboard/internal/text
            - flakeboard/internal/history
            - flakeboard/internal/store
          deny:
            - *stage
            - *offline
        analysis:
          list-mode: lax
          files: ["**/internal/analysis/**", "!$test"]
          allow:
            - flakeboard/internal/text
            - flakeboard/internal/history
            - flakeboard/internal/config
            - flakeboard/internal/format
            - flakeboard/internal/analysis
          deny:
            - *stage
            - *offline
            - { pkg: os, desc: analysis is pure }
        report:
          list-mode: lax
          files: ["**/internal/report/**", "!$test"]
          allow:
            - flakeboard/internal/text
            - flakeboard/internal/history
            - flakeboard/internal/config
            - flakeboard/internal/store
            - flakeboard/internal/analysis
            - flakeboard/internal/report
          deny:
            - *stage
            - *offline
        gate:
          list-mode: lax
          files: ["**/internal/gate/**", "!$test"]
          allow:
            - flakeboard/internal/text
            - flakeboard/internal/history
            - flakeboard/internal/config
            - flakeboard/internal/format
            - flakeboard/internal/analysis
            - flakeboard/internal/report
            - flakeboard/internal/cienv
            - flakeboard/internal/gate
          deny:
            - *stage
        site:
          list-mode: lax
          files: ["**/internal/site/**", "!$test"]
          allow:
            - flakeboard/internal/text
            - flakeboard/internal/history
            - flakeboard/internal/config
            - flakeboard/internal/analysis
            - flakeboard/internal/report
            - flakeboard/internal/site
          deny:
            - *stage
            - *offline
        collect:
          list-mode: lax
          files: ["**/collect/**", "!$test"]
          allow:
            - flakeboard/internal/text
            - flakeboard/internal/history
            - flakeboard/internal/config
            - flakeboard/internal/format
            - flakeboard/internal/source
            - flakeboard/internal/store
            - flakeboard/internal/analysis
            - flakeboard/internal/report
          deny:
            - *stage
        render:
          list-mode: lax
          files: ["**/render/**", "!$test"]
          allow:
            - flakeboard/internal/text
            - flakeboard/internal/history
            - flakeboard/internal/config
            - flakeboard/internal/report
            - flakeboard/internal/site
            - flakeboard/content
            - flakeboard/themes
          deny:
            - *stage
            - *offline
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
