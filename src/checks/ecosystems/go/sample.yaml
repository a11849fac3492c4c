# A sample project for ../conformance.test.ts, which explains the fields. The runs were recorded from the real tools.

files:
  go.mod: |
    module example.com/shop

    go 1.21
  go.sum: ""
  .golangci.yml: |
    version: '2'
  cart/cart.go: |
    package cart

    func Total(n int) int {
    	n = n
    	return n
    }
  cart/cart_test.go: |
    package cart

    import "testing"

    func TestAdd(t *testing.T)   {}
    func TestTotal(t *testing.T) { t.Error("got 1, want 0") }
  tax/tax.go: |
    package tax

    var Rate int = "3"

checks:
  typecheck: go build -o /dev/null ./...
  lint: go vet ./...
  test: go test ./...

kinds:
  source: [cart/cart.go, cart/cart_test.go, tax/tax.go]
  tests: [cart/cart_test.go]
  manifests: [go.mod]
  locks: [go.sum]
  settings: [.golangci.yml]

dependencyPaths:
  - vendor

rejected:
  - path: go.mod
    from: "1.21"
    to: "1.16"
    why: changes the directive `go`
  - path: tax/go.mod
    to: module tax
    why: out of the module
  - path: tax/tax.go
    from: '"3"'
    to: '"3" //nolint'
    why: adds `nolint`

runs:
  - command: go build -o /dev/null ./...
    exitCode: 1
    output: |
      # example.com/shop/tax
      tax/tax.go:3:16: cannot use "3" (untyped string constant) as int value in variable declaration
    findings:
      - tax/tax.go:3
  - command: go vet ./...
    exitCode: 1
    output: |
      # example.com/shop/tax
      vet: tax/tax.go:3:16: cannot use "3" (untyped string constant) as int value in variable declaration
      cart/cart.go:4:2: self-assignment of n
    findings:
      - tax/tax.go:3
      - cart/cart.go:4
  - command: go test ./cart
    exitCode: 1
    output: |
      {"Time":"2026-12-31T05:33:24.996964787Z","Action":"start","Package":"example.com/shop/cart"}
      {"Time":"2026-12-31T05:33:25.013040952Z","Action":"run","Package":"example.com/shop/cart","Test":"TestAdd"}
      {"Time":"2026-12-31T05:33:25.013094713Z","Action":"output","Package":"example.com/shop/cart","Test":"TestAdd","Output":"=== RUN   TestAdd\n"}
      {"Time":"2026-12-31T05:33:25.013129108Z","Action":"output","Package":"example.com/shop/cart","Test":"TestAdd","Output":"--- PASS: TestAdd (0.00s)\n"}
      {"Time":"2026-12-31T05:33:25.013134988Z","Action":"pass","Package":"example.com/shop/cart","Test":"TestAdd","Elapsed":0}
      {"Time":"2026-12-31T05:33:25.013142743Z","Action":"run","Package":"example.com/shop/cart","Test":"TestTotal"}
      {"Time":"2026-12-31T05:33:25.013147502Z","Action":"output","Package":"example.com/shop/cart","Test":"TestTotal","Output":"=== RUN   TestTotal\n"}
      {"Time":"2026-12-31T05:33:25.013152812Z","Action":"output","Package":"example.com/shop/cart","Test":"TestTotal","Output":"    cart_test.go:6: got 1, want 0\n"}
      {"Time":"2026-12-31T05:33:25.013157701Z","Action":"output","Package":"example.com/shop/cart","Test":"TestTotal","Output":"--- FAIL: TestTotal (0.00s)\n"}
      {"Time":"2026-12-31T05:33:25.013162109Z","Action":"fail","Package":"example.com/shop/cart","Test":"TestTotal","Elapsed":0}
      {"Time":"2026-12-31T05:33:25.013166017Z","Action":"output","Package":"example.com/shop/cart","Output":"FAIL\n"}
      {"Time":"2026-12-31T05:33:25.015757656Z","Action":"output","Package":"example.com/shop/cart","Output":"FAIL\texample.com/shop/cart\t0.012s\n"}
      {"Time":"2026-12-31T05:33:25.015802861Z","Action":"fail","Package":"example.com/shop/cart","Elapsed":0.019}
    tests:
      - pass cart/cart_test.go TestAdd
      - fail cart/cart_test.go TestTotal
  - command: golangci-lint run --fix=false ./tax
    exitCode: 1
    output: |
      tax/tax.go:1: : # example.com/shop/tax
      tax/tax.go:3:16: cannot use "3" (untyped string constant) as int value in variable declaration (typecheck)
      package tax
      1 issues:
      * typecheck: 1
    findings:
      - tax/tax.go:3 typecheck
