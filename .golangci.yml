version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  exclusions:
    presets:
      - std-error-handling
  settings:
    misspell:
      ignore-rules: [unavail, unreach]
    staticcheck:
      # LSF's messages start with a capital.
      checks: [all, -ST1005]
    depguard:
      rules:
        languages:
          files: ["**/internal/lsf/**"]
          deny:
            - {pkg: basalt/api, desc: LSF's languages know nothing of the wire}
            - {pkg: basalt/internal/cluster, desc: imports run one way}
        state:
          files: ["**/internal/lsf/**", "**/internal/cluster/**"]
          deny:
            - {pkg: basalt/internal/sched, desc: imports run one way}
            - {pkg: basalt/internal/booking, desc: imports run one way}
        core:
          files: ["**/internal/lsf/**", "**/internal/cluster/**", "**/internal/sched/**", "**/internal/booking/**", "!$test"]
          deny:
            - {pkg: basalt/internal/controller, desc: imports run one way}
            - {pkg: os, desc: the core does no I/O}
            - {pkg: net, desc: the core does no I/O}
            - {pkg: math/rand, desc: the core has no randomness}
        edges:
          files: ["**/internal/cli/**", "**/internal/client/**", "**/internal/agent/**", "**/internal/keeper/**"]
          deny:
            - {pkg: basalt/internal/cluster, desc: only the controller holds the state}
            - {pkg: basalt/internal/sched, desc: only the controller schedules}
            - {pkg: basalt/internal/controller, desc: the controller is reached through the wire}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [basalt]
