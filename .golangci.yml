version: "2"
linters:
  default: standard
  enable: [errorlint, forbidigo, misspell, unconvert, unparam, wastedassign]
  settings:
    forbidigo:
      forbid:
        - {pattern: '^kernel\.Best$', msg: "use kernel.Active, which obeys --kernels"}
    misspell:
      mode: restricted
    staticcheck:
      # avo's generators are written to read as assembly.
      dot-import-whitelist: [github.com/mmcloughlin/avo/build, github.com/mmcloughlin/avo/operand]
  exclusions:
    rules:
      - {linters: [forbidigo], path: '_test\.go|cmd/tubelet/version\.go'}
formatters:
  enable: [gofmt]
