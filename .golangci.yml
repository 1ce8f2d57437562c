version: "2"

run:
  build-tags: [e2e]

linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, gocyclo, lll, misspell, noctx, nolintlint, revive, unconvert, unparam]
  settings:
    gocyclo:
      min-complexity: 20
    lll:
      line-length: 140
    # misspell has no locale, so it accepts both British and American spelling.
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: context-keys-type
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
  exclusions:
    presets: [std-error-handling]
    rules:
      # A test's own deadline bounds its requests and commands.
      - path: _test\.go$
        linters: [noctx]
      # A table of cases reads best with one case on a line.
      - path: _test\.go$
        linters: [lll]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
