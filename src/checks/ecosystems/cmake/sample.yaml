# A sample project for ../conformance.test.ts, which explains the fields. The runs were recorded from the real tools.

files:
  CMakeLists.txt: |
    cmake_minimum_required(VERSION 3.10)
    project(shop C)
    option(SHOP_BUILD_TESTS "Build the tests" OFF)
    if(SHOP_BUILD_TESTS)
      enable_testing()
      add_executable(sums tests/sums.c add.c)
      add_test(NAME adds COMMAND sums 2)
      add_test(NAME adds_zero COMMAND sums 0)
      add_test(NAME later COMMAND sums 1)
      add_test(NAME absent COMMAND no-such-program)
      set_tests_properties(later PROPERTIES DISABLED ON)
    endif()
  CMakePresets.json: |
    { "version": 2 }
  add.c: |
    int add(int a, int b) { return a - b; }
  tests/sums.c: |
    #include <assert.h>
    #include <stdlib.h>
    int add(int, int);
    int main(int argc, char **argv) { assert(add(1, atoi(argv[1])) == 1 + atoi(argv[1])); }

checks:
  build: cmake -S . -B "${TMPDIR:-/tmp}/cmake-build" -DSHOP_BUILD_TESTS=ON && cmake --build "${TMPDIR:-/tmp}/cmake-build"
  test: cmake -S . -B "${TMPDIR:-/tmp}/cmake-build" -DSHOP_BUILD_TESTS=ON && cmake --build "${TMPDIR:-/tmp}/cmake-build" && ctest --test-dir "${TMPDIR:-/tmp}/cmake-build" --output-on-failure

kinds:
  source: [add.c, tests/sums.c]
  manifests: []
  settings: [CMakePresets.json]

rejected:
  - path: CMakeLists.txt
    from: COMMAND sums 2
    to: COMMAND true
    why: changes the command `add_test(NAME adds COMMAND sums 2)`
  - path: CMakeLists.txt
    from: endif()
    to: "set_tests_properties(adds PROPERTIES WILL_FAIL ON)\nendif()"
    why: WILL_FAIL
  - path: tests/sums.c
    from: ==
    to: <=
    why: tests/sums.c

runs:
  - command: 'cmake -S . -B "${TMPDIR:-/tmp}/cmake-build" -DSHOP_BUILD_TESTS=ON && cmake --build "${TMPDIR:-/tmp}/cmake-build" && ctest --test-dir "${TMPDIR:-/tmp}/cmake-build" --output-on-failure'
    exitCode: 8
    output: |
      -- The C compiler identification is GNU 12.2.0
      -- Detecting C compiler ABI info
      -- Detecting C compiler ABI info - done
      -- Check for working C compiler: /usr/bin/cc - skipped
      -- Detecting C compile features
      -- Detecting C compile features - done
      -- Configuring done
      -- Generating done
      -- Build files have been written to: /tmp/cmake-build
      [ 33%] Building C object CMakeFiles/sums.dir/tests/sums.c.o
      [ 66%] Building C object CMakeFiles/sums.dir/add.c.o
      [100%] Linking C executable sums
      [100%] Built target sums
      Internal ctest changing into directory: /tmp/cmake-build
      Test project /tmp/cmake-build
          Start 1: adds
      1/4 Test #1: adds .............................Subprocess aborted***Exception:   0.01 sec
      sums: tests/sums.c:4: main: Assertion `add(1, atoi(argv[1])) == 1 + atoi(argv[1])' failed.

          Start 2: adds_zero
      2/4 Test #2: adds_zero ........................   Passed    0.02 sec
          Start 3: later
      3/4 Test #3: later ............................***Not Run (Disabled)   0.00 sec
          Start 4: absent
      Could not find executable no-such-program
      Looked in the following places:
      no-such-program
      no-such-program
      Release/no-such-program
      Release/no-such-program
      Debug/no-such-program
      Debug/no-such-program
      MinSizeRel/no-such-program
      MinSizeRel/no-such-program
      RelWithDebInfo/no-such-program
      RelWithDebInfo/no-such-program
      Deployment/no-such-program
      Deployment/no-such-program
      Development/no-such-program
      Development/no-such-program
      Unable to find executable: no-such-program
      4/4 Test #4: absent ...........................***Not Run   0.00 sec

      33% tests passed, 2 tests failed out of 3

      Total Test time (real) =   0.04 sec

      The following tests did not run:
      	  3 - later (Disabled)

      The following tests FAILED:
      	  1 - adds (Subprocess aborted)
      	  4 - absent (Not Run)
      Errors while running CTest
    tests:
      - fail adds
      - pass adds_zero
      - skip later
      - fail absent
  - command: 'cmake -S . -B "${TMPDIR:-/tmp}/cmake-build" -DSHOP_BUILD_TESTS=ON && cmake --build "${TMPDIR:-/tmp}/cmake-build"'
    exitCode: 2
    output: |
      -- The C compiler identification is GNU 12.2.0
      -- Detecting C compiler ABI info
      -- Detecting C compiler ABI info - done
      -- Check for working C compiler: /usr/bin/cc - skipped
      -- Detecting C compile features
      -- Detecting C compile features - done
      -- Configuring done
      -- Generating done
      -- Build files have been written to: /tmp/cmake-build
      [ 33%] Building C object CMakeFiles/sums.dir/tests/sums.c.o
      [ 66%] Building C object CMakeFiles/sums.dir/add.c.o
      add.c: In function ‘add’:
      add.c:1:36: error: ‘c’ undeclared (first use in this function)
          1 | int add(int a, int b) { return a - c; }
            |                                    ^
      add.c:1:36: note: each undeclared identifier is reported only once for each function it appears in
      gmake[2]: *** [CMakeFiles/sums.dir/build.make:90: CMakeFiles/sums.dir/add.c.o] Error 1
      gmake[1]: *** [CMakeFiles/Makefile2:83: CMakeFiles/sums.dir/all] Error 2
      gmake: *** [Makefile:101: all] Error 2
    findings:
      - add.c:1
