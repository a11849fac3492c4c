# A sample project for ../conformance.test.ts, which explains the fields. The runs were recorded from the real tools.

files:
  Makefile: |
    lint:
    	@gcc -fsyntax-only add.c

    test:
    	@sh test.sh
  add.c: |
    int add(int a) { return a + b; }
  test.sh: |
    echo "1..2"
    echo "ok 1 - adds"
    echo "not ok 2 - subtracts"
    exit 1

checks:
  lint: make lint
  test: make test

rejected:
  - path: Makefile
    from: sh test.sh
    to: "true"
    why: part of a check

runs:
  - command: make lint
    exitCode: 2
    output: |
      add.c: In function ‘add’:
      add.c:1:29: error: ‘b’ undeclared (first use in this function)
          1 | int add(int a) { return a + b; }
            |                             ^
      add.c:1:29: note: each undeclared identifier is reported only once for each function it appears in
      make: *** [Makefile:2: lint] Error 1
    findings:
      - add.c:1
  - command: make test
    exitCode: 2
    output: |
      1..2
      ok 1 - adds
      not ok 2 - subtracts
      make: *** [Makefile:5: test] Error 1
    tests:
      - pass adds
      - fail subtracts
