version: "2"

run:
  relative-path-mode: cfg

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    depguard:
      rules:
        coordinator:
          files: ["${config-path}/coordinator/**", "!$test"]
          deny:
            - pkg: github.com/graphfuse/graphfuse/worker
              desc: the roles meet only over NATS; put common code in shared
        worker:
          files: ["${config-path}/worker/**", "!$test"]
          deny:
            - pkg: github.com/graphfuse/graphfuse/coordinator
              desc: the roles meet only over NATS; put common code in shared
        shared:
          files: ["${config-path}/shared/**", "!$test"]
          deny:
            - pkg: github.com/graphfuse/graphfuse/coordinator
              desc: the roles host shared code, and it does not know them
            - pkg: github.com/graphfuse/graphfuse/worker
              desc: the roles host shared code, and it does not know them
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocritic:
      disabled-checks: [appendAssign, captLocal, ifElseChain]
    staticcheck:
      checks: [all, -QF1008, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: error-return
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: unreachable-code
        - name: var-naming
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/graphfuse/graphfuse]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
