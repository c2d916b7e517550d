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
          files: ["**/impl/worker/**", "**/impl/turn/**", "**/impl/schema/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/switchboard/switchboard/impl/schema
            - github.com/switchboard/switchboard/impl/turn
            - github.com/switchboard/switchboard/impl/worker
          deny:
            - { pkg: github.com/gin-gonic, desc: a worker knows only turns }
            - { pkg: gorm.io, desc: a worker knows only turns }
            - { pkg: github.com/switchboard/switchboard/gen, desc: a worker knows only turns }
            - { pkg: github.com/switchboard/switchboard/impl, desc: a worker knows only turns }
            - { pkg: github.com/switchboard/switchboard/models, desc: a worker knows only turns }
        engine:
          files: ["**/impl/engine/**", "**/impl/access/**", "**/impl/config/**", "**/impl/idempotency/**", "**/impl/journal/**", "**/impl/problem/**", "**/impl/profile/**", "**/impl/secret/**", "**/impl/tasks/**", "**/impl/wake/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/switchboard/switchboard/impl/access
            - github.com/switchboard/switchboard/impl/config
            - github.com/switchboard/switchboard/impl/engine
            - github.com/switchboard/switchboard/impl/idempotency
            - github.com/switchboard/switchboard/impl/journal
            - github.com/switchboard/switchboard/impl/problem
            - github.com/switchboard/switchboard/impl/profile
            - github.com/switchboard/switchboard/impl/secret
            - github.com/switchboard/switchboard/impl/tasks
            - github.com/switchboard/switchboard/impl/turn
            - github.com/switchboard/switchboard/impl/wake
            - github.com/switchboard/switchboard/impl/worker
            - github.com/switchboard/switchboard/impl/yamlfile
          deny:
            - { pkg: github.com/gin-gonic, desc: the engine and what is below it know no wire dialect }
            - { pkg: github.com/switchboard/switchboard/gen, desc: the engine and what is below it know no wire dialect }
            - { pkg: github.com/switchboard/switchboard/impl, desc: the engine and what is below it know no wire dialect }
        below-the-engine:
          files: ["**/impl/access/**", "**/impl/config/**", "**/impl/idempotency/**", "**/impl/journal/**", "**/impl/problem/**", "**/impl/profile/**", "**/impl/secret/**", "**/impl/tasks/**", "**/impl/wake/**", "!$test"]
          deny:
            - { pkg: github.com/switchboard/switchboard/impl/engine, desc: the engine drives these }
        bridge:
          files: ["**/impl/admin/**", "**/impl/audit/**", "**/impl/channel/**", "**/impl/chat/**", "**/impl/gateway/**", "**/impl/jobs/**", "**/impl/view/**", "**/impl/workflows/**"]
          deny:
            - { pkg: github.com/switchboard/switchboard/impl/inbox, desc: the bridge works without the inbox }
        inbox:
          files: ["**/impl/inbox/**"]
          deny:
            - { pkg: github.com/switchboard/switchboard/impl/chat, desc: the inbox reaches the bridge through inbox.Bridge }
            - { pkg: github.com/switchboard/switchboard/impl/engine, desc: the inbox reaches the bridge through inbox.Bridge }
            - { pkg: github.com/switchboard/switchboard/impl/jobs, desc: the inbox reaches the bridge through inbox.Bridge }
            - { pkg: github.com/switchboard/switchboard/impl/profile, desc: the inbox reaches the bridge through inbox.Bridge }
            - { pkg: github.com/switchboard/switchboard/impl/worker, desc: the inbox reaches the bridge through inbox.Bridge }
        clients:
          files: ["**/impl/cli/**", "**/impl/mcp/**", "!**/impl/cli/data*.go"]
          deny:
            - { pkg: github.com/switchboard/switchboard/impl/engine, desc: commands and tools go through the API }
            - { pkg: github.com/switchboard/switchboard/impl/inbox, desc: commands and tools go through the API }
            - { pkg: github.com/switchboard/switchboard/impl/journal, desc: commands and tools go through the API }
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
            - { pkg: github.com/switchboard/switchboard/impl/doctor, desc: imports run down from the command }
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
