version: "2"

run:
  build-tags: [nomsgpack, integration]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errname
    - errorlint
    - exhaustive
    - gocognit
    - gocritic
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - sloglint
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 25
    # Lines are about 120 columns. A struct tag or a line of SQL cannot always be broken there.
    lll:
      line-length: 140
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run one way: cli, server, api, ops, the two halves, platform, models.
    depguard:
      rules:
        models:
          files: ["**/models/**", "!$test"]
          deny:
            - { pkg: github.com/gin-gonic, desc: models are the bottom layer }
            - { pkg: github.com/switchboard/switchboard/gen, desc: models are the bottom layer }
            - { pkg: github.com/switchboard/switchboard/impl, desc: models are the bottom layer }
        platform:
          files: ["**/impl/platform/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/switchboard/switchboard/impl/platform
          deny:
            - { pkg: github.com/gin-gonic, desc: the platform knows neither half }
            - { pkg: github.com/switchboard/switchboard/gen, desc: the platform knows neither half }
            - { pkg: github.com/switchboard/switchboard/impl, desc: the platform knows neither half }
        bridge:
          files: ["**/impl/bridge/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/switchboard/switchboard/impl/bridge
            - github.com/switchboard/switchboard/impl/platform
          deny:
            - { pkg: github.com/gin-gonic, desc: the bridge knows only the platform }
            - { pkg: github.com/switchboard/switchboard/gen, desc: the bridge knows only the platform }
            - { pkg: github.com/switchboard/switchboard/impl, desc: the bridge knows only the platform }
        workers:
          files: ["**/impl/bridge/worker/**", "**/impl/bridge/turn/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/switchboard/switchboard/impl/bridge/turn
            - github.com/switchboard/switchboard/impl/bridge/worker
            - github.com/switchboard/switchboard/impl/platform/retryafter
            - github.com/switchboard/switchboard/impl/platform/schema
            - github.com/switchboard/switchboard/impl/platform/version
          deny:
            - { pkg: gorm.io, desc: a worker knows only turns }
            - { pkg: github.com/switchboard/switchboard/impl, desc: a worker knows only turns }
            - { pkg: github.com/switchboard/switchboard/models, desc: a worker knows only turns }
        inbox:
          files: ["**/impl/inbox/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/switchboard/switchboard/impl/bridge/turn
            - github.com/switchboard/switchboard/impl/inbox
            - github.com/switchboard/switchboard/impl/platform
          deny:
            - { pkg: github.com/gin-gonic, desc: the inbox knows only the platform and turns }
            - { pkg: github.com/switchboard/switchboard/impl, desc: the inbox knows only the platform and turns }
        ops:
          files: ["**/impl/ops/**", "!$test"]
          deny:
            - { pkg: github.com/gin-gonic, desc: only the api folder knows routes }
            - { pkg: github.com/switchboard/switchboard/impl/api, desc: only the api folder knows routes }
        clients:
          files: ["**/impl/cli/**", "**/impl/mcp/**", "**/impl/sdk/**", "!**/impl/cli/data.go", "!**/impl/cli/watchdog.go", "!$test"]
          deny:
            - { pkg: github.com/switchboard/switchboard/impl/bridge, desc: clients go through the API }
            - { pkg: github.com/switchboard/switchboard/impl/inbox, desc: clients go through the API }
            - { pkg: github.com/switchboard/switchboard/models, desc: clients go through the API }
        sdk:
          files: ["**/impl/sdk/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/switchboard/switchboard/gen/api
            - github.com/switchboard/switchboard/gen/client
            - github.com/switchboard/switchboard/impl/platform/retryafter
          deny:
            - { pkg: github.com/gin-gonic, desc: other modules import the client without the server }
            - { pkg: github.com/switchboard/switchboard/gen, desc: other modules import the client without the server }
            - { pkg: github.com/switchboard/switchboard/impl, desc: other modules import the client without the server }
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      - { linters: [lll], source: '`json:"' }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/switchboard/switchboard]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
