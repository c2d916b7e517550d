version: "2"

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
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run one way: cmd, cli, server, the handlers, engine, and then journal or worker and turn, above models and gen.
    depguard:
      rules:
        models:
          files: ["**/models/**", "!$test"]
          deny:
            - { pkg: github.com/gin-gonic, desc: models are the bottom layer }
            - { pkg: github.com/switchboard/switchboard/gen, desc: models are the bottom layer }
            - { pkg: github.com/switchboard/switchboard/impl, desc: models are the bottom layer }
        workers:
          files: ["**/impl/bridge/worker/**", "**/impl/bridge/turn/**", "**/impl/platform/schema/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/switchboard/switchboard/impl/platform/schema
            - github.com/switchboard/switchboard/impl/bridge/turn
            - github.com/switchboard/switchboard/impl/bridge/worker
          deny:
            - { pkg: github.com/gin-gonic, desc: a worker knows only turns }
            - { pkg: gorm.io, desc: a worker knows only turns }
            - { pkg: github.com/switchboard/switchboard/gen, desc: a worker knows only turns }
            - { pkg: github.com/switchboard/switchboard/impl, desc: a worker knows only turns }
            - { pkg: github.com/switchboard/switchboard/models, desc: a worker knows only turns }
        engine:
          files: ["**/impl/bridge/jobs/**", "**/impl/platform/access/**", "**/impl/platform/config/**", "**/impl/platform/idempotency/**", "**/impl/bridge/journal/**", "**/impl/platform/problem/**", "**/impl/bridge/profile/**", "**/impl/platform/secret/**", "**/impl/platform/tasks/**", "**/impl/platform/wake/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/switchboard/switchboard/impl/platform/access
            - github.com/switchboard/switchboard/impl/platform/config
            - github.com/switchboard/switchboard/impl/bridge/jobs
            - github.com/switchboard/switchboard/impl/platform/idempotency
            - github.com/switchboard/switchboard/impl/bridge/journal
            - github.com/switchboard/switchboard/impl/platform/problem
            - github.com/switchboard/switchboard/impl/bridge/profile
            - github.com/switchboard/switchboard/impl/platform/secret
            - github.com/switchboard/switchboard/impl/platform/tasks
            - github.com/switchboard/switchboard/impl/bridge/turn
            - github.com/switchboard/switchboard/impl/platform/wake
            - github.com/switchboard/switchboard/impl/bridge/worker
            - github.com/switchboard/switchboard/impl/platform/yamlfile
          deny:
            - { pkg: github.com/gin-gonic, desc: the engine and what is below it know no wire dialect }
            - { pkg: github.com/switchboard/switchboard/gen, desc: the engine and what is below it know no wire dialect }
            - { pkg: github.com/switchboard/switchboard/impl, desc: the engine and what is below it know no wire dialect }
        below-the-engine:
          files: ["**/impl/platform/access/**", "**/impl/platform/config/**", "**/impl/platform/idempotency/**", "**/impl/bridge/journal/**", "**/impl/platform/problem/**", "**/impl/bridge/profile/**", "**/impl/platform/secret/**", "**/impl/platform/tasks/**", "**/impl/platform/wake/**", "!$test"]
          deny:
            - { pkg: github.com/switchboard/switchboard/impl/bridge/jobs, desc: the engine drives these }
        bridge:
          files: ["**/impl/api/admin/**", "**/impl/api/audit/**", "**/impl/api/channel/**", "**/impl/api/chat/**", "**/impl/api/gateway/**", "**/impl/api/jobs/**", "**/impl/api/view/**", "**/impl/api/workflows/**"]
          deny:
            - { pkg: github.com/switchboard/switchboard/impl/inbox, desc: the bridge works without the inbox }
        inbox:
          files: ["**/impl/inbox/**"]
          deny:
            - { pkg: github.com/switchboard/switchboard/impl/api/chat, desc: the inbox reaches the bridge through inbox.Bridge }
            - { pkg: github.com/switchboard/switchboard/impl/bridge/jobs, desc: the inbox reaches the bridge through inbox.Bridge }
            - { pkg: github.com/switchboard/switchboard/impl/api/jobs, desc: the inbox reaches the bridge through inbox.Bridge }
            - { pkg: github.com/switchboard/switchboard/impl/bridge/profile, desc: the inbox reaches the bridge through inbox.Bridge }
            - { pkg: github.com/switchboard/switchboard/impl/bridge/worker, desc: the inbox reaches the bridge through inbox.Bridge }
        clients:
          files: ["**/impl/cli/**", "**/impl/mcp/**", "!**/impl/cli/data*.go"]
          deny:
            - { pkg: github.com/switchboard/switchboard/impl/bridge/jobs, desc: commands and tools go through the API }
            - { pkg: github.com/switchboard/switchboard/impl/inbox, desc: commands and tools go through the API }
            - { pkg: github.com/switchboard/switchboard/impl/bridge/journal, desc: commands and tools go through the API }
            - { pkg: github.com/switchboard/switchboard/models, desc: commands and tools go through the API }
        sdk:
          files: ["**/impl/sdk/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/switchboard/switchboard/gen/api
            - github.com/switchboard/switchboard/gen/client
          deny:
            - { pkg: github.com/gin-gonic, desc: other modules import the client without the server }
            - { pkg: gorm.io, desc: other modules import the client without the server }
            - { pkg: github.com/getkin, desc: other modules import the client without the server }
            - { pkg: github.com/switchboard/switchboard/gen, desc: other modules import the client without the server }
            - { pkg: github.com/switchboard/switchboard/impl, desc: other modules import the client without the server }
            - { pkg: github.com/switchboard/switchboard/models, desc: other modules import the client without the server }
        wiring:
          files: ["**/impl/**", "!**/impl/cli/**", "!$test"]
          deny:
            - { pkg: github.com/switchboard/switchboard/impl/cli, desc: imports run down from the command }
            - { pkg: github.com/switchboard/switchboard/impl/ops/doctor, desc: imports run down from the command }
            - { pkg: github.com/switchboard/switchboard/impl/server, desc: imports run down from the command }
  exclusions:
    generated: strict
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/switchboard/switchboard]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
