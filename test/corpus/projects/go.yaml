# Checks: go build (typecheck), go vet (lint) and go test (test).
tools: go
checks:
  - go build -o /dev/null ./...
  - go vet ./...
  - go test ./...
files:
  go.mod: |
    module example.com/shop

    go 1.21
  price.go: |
    package shop

    func Total(price, count int) int {
    	return price * count
    }
  price_test.go: |
    package shop

    import "testing"

    func TestTotal(t *testing.T) {
    	cases := []struct{ price, count, want int }{
    		{2, 2, 4},
    		{4, 3, 12},
    	}
    	for _, c := range cases {
    		if got := Total(c.price, c.count); got != c.want {
    			t.Errorf("got %d, want %d", got, c.want)
    		}
    	}
    }
