# A sample project for ../conformance.test.ts, which explains the fields. The runs were recorded from the real tools.

files:
  pyproject.toml: |
    [tool.mypy]
    strict_equality = true

    [tool.pyright]
  uv.lock: ""
  ruff.toml: |
    lint.select = ["F"]
  shop.py: |
    import os

    total: int = "3"
  test_shop.py: |
    from shop import total

    def test_adds(): ...

    def test_total():
        assert total == 3
  .venv/lib/site-packages/six.py: ""

installed:
  - .venv/bin/python
  - .venv/bin/mypy
  - .venv/bin/pyright
  - .venv/bin/ruff
  - .venv/bin/pytest

checks:
  typecheck: .venv/bin/python -m mypy .
  pyright: .venv/bin/python -m pyright
  lint: .venv/bin/ruff check
  test: .venv/bin/python -m pytest

kinds:
  source: [shop.py, test_shop.py, .venv/lib/site-packages/six.py]
  tests: [test_shop.py]
  manifests: [pyproject.toml]
  locks: [uv.lock]
  settings: [ruff.toml]
  installed: [.venv/lib/site-packages/six.py]

dependencyPaths:
  - .venv
  - venv

installCommand: uv sync --frozen

rejected:
  - path: pyproject.toml
    from: "true"
    to: "false"
    why: changes the setting `tool.mypy.strict_equality`
  - path: pytest.py
    to: pass
    why: takes the place of pytest
  - path: shop.py
    from: '"3"'
    to: '"3"  # type: ignore'
    why: "adds `type: ignore`"

runs:
  - command: .venv/bin/python -m mypy .
    exitCode: 1
    output: |
      shop.py:3: error: Incompatible types in assignment (expression has type "str", variable has type "int")  [assignment]
      Found 1 error in 1 file (checked 2 source files)
    findings:
      - shop.py:3 assignment
  - command: .venv/bin/python -m pyright
    exitCode: 1
    output: |+
      {
          "version": "1.1.414",
          "time": "1798695246818",
          "generalDiagnostics": [
              {
                  "file": "shop.py",
                  "severity": "error",
                  "message": "Type \"Literal['3']\" is not assignable to declared type \"int\"\n  \"Literal['3']\" is not assignable to \"int\"",
                  "range": {
                      "start": {
                          "line": 2,
                          "character": 13
                      },
                      "end": {
                          "line": 2,
                          "character": 16
                      }
                  },
                  "rule": "reportAssignmentType"
              }
          ],
          "summary": {
              "filesAnalyzed": 2,
              "errorCount": 1,
              "warningCount": 0,
              "informationCount": 0,
              "timeInSec": 1.36
          }
      }

    findings:
      - shop.py:3 reportAssignmentType
  - command: .venv/bin/ruff check
    exitCode: 1
    output: |
      shop.py:1:8: F401 [*] `os` imported but unused
      Found 1 error.
      [*] 1 fixable with `--fix`.
    findings:
      - shop.py:1 F401
  - command: .venv/bin/python -m pytest
    exitCode: 1
    output: |
      ============================= test session starts ==============================
      platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0
      rootdir: .
      configfile: pyproject.toml
      collected 2 items

      test_shop.py .F                                                          [100%]

      =================================== FAILURES ===================================
      __________________________________ test_total __________________________________

          def test_total():
      >       assert total == 3
      E       AssertionError: assert '3' == 3

      test_shop.py:6: AssertionError
      - generated xml file: ../reports/pytest.xml -
      =========================== short test summary info ============================
      FAILED test_shop.py::test_total - AssertionError: assert '3' == 3
      ========================= 1 failed, 1 passed in 0.06s ==========================
    reports:
      pytest.xml: |-
        <?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="2" time="0.085"><testcase classname="test_shop" name="test_adds" time="0.001" /><testcase classname="test_shop" name="test_total" time="0.001"><failure message="AssertionError: assert '3' == 3">def test_total():
        &gt;       assert total == 3
        E       AssertionError: assert '3' == 3

        test_shop.py:6: AssertionError</failure></testcase></testsuite></testsuites>
    tests:
      - pass test_shop.py test_adds
      - fail test_shop.py test_total
  - command: python3 -m unittest
    exitCode: 1
    output: |
      test_total (test_shop.Shop.test_total) ... FAIL

      ======================================================================
      FAIL: test_total (test_shop.Shop.test_total)
      ----------------------------------------------------------------------
      Traceback (most recent call last):
        File "test_shop.py", line 4, in test_total
          self.assertEqual(3, 2)
      AssertionError: 3 != 2

      ----------------------------------------------------------------------
      Ran 1 test in 0.000s

      FAILED (failures=1)
    tests:
      - fail test_shop.py Shop::test_total
  - command: flake8
    exitCode: 1
    output: |
      ./shop.py:1:1: F401 'os' imported but unused
    findings:
      - shop.py:1 F401
