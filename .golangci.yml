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
    depguard:
      rules:
        workers:
          files: ["**/impl/worker/**", "**/impl/turn/**"]
          deny:
            - { pkg: github.com/gin-gonic, desc: workers know nothing of HTTP }
            - { pkg: github.com/switchboard/switchboard/gen, desc: workers know nothing of the API }
            - { pkg: github.com/switchboard/switchboard/models, desc: workers know nothing of the database }
            - { pkg: github.com/switchboard/switchboard/impl/engine, desc: the engine drives the workers }
        engine:
          files: ["**/impl/engine/**", "**/impl/journal/**", "**/models/**"]
          deny:
            - { pkg: github.com/gin-gonic, desc: the engine knows no wire dialect }
            - { pkg: github.com/switchboard/switchboard/gen, desc: the engine knows no wire dialect }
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
