# A sample project for ../conformance.test.ts, which explains the fields. The runs were recorded from the real tools.

files:
  package.json: |
    {
      "scripts": {
        "lint": "eslint src",
        "test": "node --test test/"
      },
      "devDependencies": {
        "typescript": "5.9.0"
      }
    }
  package-lock.json: |
    {}
  tsconfig.json: |
    { "include": ["src/*.ts"], "compilerOptions": { "types": [], "lib": ["es5"] } }
  eslint.config.js: |
    module.exports = [{ rules: { "no-debugger": "error" } }];
  src/total.ts: |
    export const total: number = "3";
  src/log.js: |
    debugger;
  test/cart.test.js: |
    const { test } = require("node:test");

    test("adds", () => {});
    test("totals", () => {
      throw new Error("got 1, want 0");
    });
  tax.spec.js: |
    test("rounds", () => {
      throw "got 3, want 2";
    });
  node_modules/left-pad/index.js: ""

installed:
  - node_modules/.bin/tsc
  - node_modules/typescript

checks:
  typecheck: npx tsc --noEmit
  lint: npm run lint
  test: npm test

kinds:
  source: [eslint.config.js, src/total.ts, src/log.js, test/cart.test.js, tax.spec.js, node_modules/left-pad/index.js]
  tests: [test/cart.test.js, tax.spec.js]
  manifests: [package.json]
  locks: [package-lock.json]
  settings: [tsconfig.json, eslint.config.js]
  installed: [node_modules/left-pad/index.js]

dependencyPaths:
  - node_modules

installCommand: npm ci

rejected:
  - path: package.json
    from: node --test test/
    to: exit 0
    why: changes the script `test`
  - path: node_modules/left-pad/index.js
    to: // patched
    why: changes an installed tool or package
  - path: src/total.ts
    from: export
    to: |-
      // @ts-ignore
      export
    why: adds `@ts-ignore`

runs:
  - command: npx tsc --noEmit
    exitCode: 2
    output: |
      src/total.ts(1,14): error TS2322: Type 'string' is not assignable to type 'number'.
    reports:
      tsc-1.out: |
        src/total.ts(1,14): error TS2322: Type 'string' is not assignable to type 'number'.
      tsc-1.start: '{"folder":"","words":["--noEmit"]}'
    findings:
      - src/total.ts:1 TS2322
  - command: npm run lint
    exitCode: 1
    output: |

      > lint
      > eslint src

      src/log.js:1: error: Unexpected 'debugger' statement. (no-debugger)
    reports:
      eslint-1.out: '{"files":1,"problems":[{"file":"src/log.js","line":1,"code":"no-debugger","message":"Unexpected ''debugger'' statement.","isError":true}]}'
      eslint-1.start: '{"folder":"","words":["src"]}'
    findings:
      - src/log.js:1 no-debugger
  - command: npm test
    exitCode: 1
    output: |

      > test
      > node --test test/

      ✔ adds (37.61877ms)
      ✖ totals (0.39953ms)
        Error: got 1, want 0

      ℹ tests 2
      ℹ suites 0
      ℹ pass 1
      ℹ fail 1
      ℹ cancelled 0
      ℹ skipped 0
      ℹ todo 0
      ℹ duration_ms 221.582156

      ✖ failing tests:

      test at test/cart.test.js:4:1
      ✖ totals (0.39953ms)
        Error: got 1, want 0
    reports:
      node-test-1: |
        {"kind":"test","names":["adds"],"file":"test/cart.test.js","status":"pass","message":""}
        {"kind":"test","names":["totals"],"file":"test/cart.test.js","status":"fail","message":"got 1, want 0"}
    tests:
      - pass test/cart.test.js adds
      - fail test/cart.test.js totals
  - command: biome lint src/log.js
    exitCode: 1
    output: |+
      src/log.js:1:1 lint/suspicious/noDebugger  FIXABLE  ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

        × This is an unexpected use of the debugger statement.

        > 1 │ debugger;
            │ ^^^^^^^^^
          2 │

        i A debugger statement pauses the program when a debugger is open. It is meant for debugging only, and it should not be left in code that is shipped.

        i Unsafe fix: Remove debugger statement

          1 │ debugger;
            │ ---------

      Checked 1 file in 21ms. No fixes applied.
      Found 1 error.
      lint ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

        × Some errors were emitted while running checks.


    reports:
      biome-1.err: |+
        src/log.js:1:1 lint/suspicious/noDebugger  FIXABLE  ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

          × This is an unexpected use of the debugger statement.

          > 1 │ debugger;
              │ ^^^^^^^^^
            2 │

          i A debugger statement pauses the program when a debugger is open. It is meant for debugging only, and it should not be left in code that is shipped.

          i Unsafe fix: Remove debugger statement

            1 │ debugger;
              │ ---------

        Checked 1 file in 21ms. No fixes applied.
        Found 1 error.
        lint ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

          × Some errors were emitted while running checks.


      biome-1.start: '{"folder":"","words":["lint","src/log.js"]}'
    findings:
      - src/log.js:1 lint/suspicious/noDebugger
  - command: vitest run --globals tax
    exitCode: 1
    output: |2
      
       RUN  v4.1.12 .

       ❯ tax.spec.js (1 test | 1 failed) 9ms
         × rounds 4ms

      ⎯⎯⎯⎯⎯⎯⎯ Failed Tests 1 ⎯⎯⎯⎯⎯⎯⎯

       FAIL  tax.spec.js > rounds
      Unknown Error: got 3, want 2
      ⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯[1/1]⎯


       Test Files  1 failed (1)
            Tests  1 failed (1)
         Start at  05:34:57
         Duration  557ms (transform 109ms, setup 0ms, import 139ms, tests 9ms, environment 0ms)

      JSON report written to ../reports/vitest-1.out
    reports:
      vitest-1.out: '{"numTotalTestSuites":1,"numPassedTestSuites":0,"numFailedTestSuites":1,"numPendingTestSuites":0,"numTotalTests":1,"numPassedTests":0,"numFailedTests":1,"numPendingTests":0,"numTodoTests":0,"snapshot":{"added":0,"failure":false,"filesAdded":0,"filesRemoved":0,"filesRemovedList":[],"filesUnmatched":0,"filesUpdated":0,"matched":0,"total":0,"unchecked":0,"uncheckedKeysByFile":[],"unmatched":0,"updated":0,"didUpdate":false},"startTime":1798695297884,"success":false,"testResults":[{"assertionResults":[{"ancestorTitles":[],"fullName":"rounds","status":"failed","title":"rounds","duration":4.35182999999995,"failureMessages":["got 3, want 2"],"meta":{},"tags":[]}],"startTime":1798695298438,"endTime":1798695298442.3518,"status":"failed","message":"","name":"tax.spec.js"}]}'
      vitest-1.start: '{"folder":"","words":["run","--globals","tax"]}'
    tests:
      - fail tax.spec.js rounds
  - command: jest tax
    exitCode: 1
    output: |
      FAIL ./tax.spec.js
        ✕ rounds (7 ms)

        ● rounds

          thrown: "got 3, want 2"


          Cause:
              thrown: "got 3, want 2"

              > 1 | test("rounds", () => {
                  | ^
                2 |   throw "got 3, want 2";
                3 | });
                4 |


      Test Suites: 1 failed, 1 total
      Tests:       1 failed, 1 total
      Snapshots:   0 total
      Time:        0.939 s
      Ran all test suites matching tax.
      Test results written to: ../reports/jest-1.out
    reports:
      jest-1.out: |
        {"numFailedTestSuites":1,"numFailedTests":1,"numPassedTestSuites":0,"numPassedTests":0,"numPendingTestSuites":0,"numPendingTests":0,"numRuntimeErrorTestSuites":0,"numTodoTests":0,"numTotalTestSuites":1,"numTotalTests":1,"openHandles":[],"snapshot":{"added":0,"didUpdate":false,"failure":false,"filesAdded":0,"filesRemoved":0,"filesRemovedList":[],"filesUnmatched":0,"filesUpdated":0,"matched":0,"total":0,"unchecked":0,"uncheckedKeysByFile":[],"unmatched":0,"updated":0},"startTime":1798695299191,"success":false,"testResults":[{"assertionResults":[{"ancestorTitles":[],"duration":7,"failing":false,"failureDetails":[{}],"failureMessages":["Error: thrown: \"got 3, want 2\"\n\n[cause]: Error: thrown: \"got 3, want 2\""],"fullName":"rounds","invocations":1,"location":null,"numPassingAsserts":0,"retryMessages":[],"retryReasons":[],"status":"failed","title":"rounds","startAt":1798695300077}],"endTime":1798695300119,"message":"  ● rounds\n\n    thrown: \"got 3, want 2\"\n\n\n    Cause:\n        thrown: \"got 3, want 2\"\n\n        \u001b[0m\u001b[31m\u001b[1m>\u001b[22m\u001b[39m\u001b[90m 1 |\u001b[39m test(\u001b[32m\"rounds\"\u001b[39m\u001b[33m,\u001b[39m () \u001b[33m=>\u001b[39m {\n         \u001b[90m   |\u001b[39m \u001b[31m\u001b[1m^\u001b[22m\u001b[39m\n         \u001b[90m 2 |\u001b[39m   \u001b[36mthrow\u001b[39m \u001b[32m\"got 3, want 2\"\u001b[39m\u001b[33m;\u001b[39m\n         \u001b[90m 3 |\u001b[39m })\u001b[33m;\u001b[39m\n         \u001b[90m 4 |\u001b[39m\u001b[0m\n\n","name":"tax.spec.js","startTime":1798695299562,"status":"failed","summary":""}],"wasInterrupted":false}
      jest-1.start: '{"folder":"","words":["tax"]}'
    tests:
      - fail tax.spec.js rounds
  - command: mocha tax.spec.js
    exitCode: 1
    output: |2
        1) rounds

        0 passing (3ms)
        1 failing

        1) rounds:
           Error: got 3, want 2
            at Context.<anonymous> (tax.spec.js:2:9)
    tests:
      - fail rounds
  - command: ava
    exitCode: 1
    output: |2
        ✔ adds
        ✘ [fail]: rounds got 3, want 2
        ─

        rounds

        got 3, want 2

        ─

        1 test failed
    tests:
      - pass adds
      - fail rounds
  - command: tape tax.spec.js
    exitCode: 1
    output: |
      TAP version 13
      # rounds
      not ok 1 should be strictly equal
        ---
          operator: equal
          expected: 2
          actual:   3
        ...

      1..1
      # tests 1
      # pass  0
      # fail  1
    tests:
      - fail rounds
  - command: prettier -c src
    exitCode: 1
    output: |
      Checking formatting...
      [warn] src/log.js
      [warn] Code style issues found in the above file. Run Prettier with --write to fix.
    findings:
      - src/log.js prettier
  - command: bun test
    exitCode: 1
    output: |
      bun test v1.5.0 (9749a871a)

      tax.spec.js:
      1 | test("rounds", () => {
      2 |   throw "got 3, want 2";
                  ^
      error: got 3, want 2
            at <anonymous> (tax.spec.js:2:9)
      (fail) rounds [12.50ms]

      test/cart.test.js:
      (pass) adds [20.12ms]
      1 | const { test } = require("node:test");
      2 | 
      3 | test("adds", () => {});
      4 | test("totals", () => {
      5 |   throw new Error("got 1, want 0");
                      ^
      error: got 1, want 0
            at <anonymous> (test/cart.test.js:5:13)
            at run (node:async_hooks:145:48)
            at <anonymous> (node:test:1543:25)
            at executeTestNode (node:test:1546:45)
            at <anonymous> (node:test:1692:20)
      (fail) totals [6.09ms]

       1 pass
       2 fail
      Ran 3 tests across 2 files. [549.00ms]
    tests:
      - pass test/cart.test.js adds
      - fail test/cart.test.js totals
      - fail tax.spec.js rounds
