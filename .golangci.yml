version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam, wastedassign]
  settings:
    misspell:
      mode: restricted
    staticcheck:
      # avo's generators are written to read as assembly.
      dot-import-whitelist: [github.com/mmcloughlin/avo/build, github.com/mmcloughlin/avo/operand]
formatters:
  enable: [gofmt]
