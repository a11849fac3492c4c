// @module-tag tools
import { expect, test } from "vitest";
import { needs, scratch } from "../../../../test/support/scratch.ts";
import { findingLocations, prepareChecks, testOutcomes, warmGoCache } from "../../../../test/support/toolchains.ts";

const MODULE = "module example.com/shop\n\ngo 1.21\n";
const TESTS = `package cart

import "testing"

func TestAdd(t *testing.T) {}
func TestLater(t *testing.T) { t.Skip() }
func TestTotal(t *testing.T) {
	t.Run("empty cart", func(t *testing.T) { t.Errorf("got 1, want 0") })
}
`;

test("go build, vet and test", async (context) => {
  needs(context, "go version && make --version");
  const root = scratch({
    "api/go.mod": MODULE,
    "api/cart/cart.go": "package cart\n\nfunc same(a int) int {\n\ta = a\n\treturn a\n}\n",
    "api/cart/cart_test.go": TESTS,
    "api/tax/tax.go": `package tax\n\n${'var _ int = "3"\n'.repeat(12)}`,
    "api/quit/quit_test.go":
      'package quit\n\nimport ("syscall"; "testing")\n\nfunc TestQuit(t *testing.T) { syscall.Exit(0) }\n',
    Makefile: "test:\n\tcd api && go test ./cart\n",
  });
  const { run, checks, workspaceConfig } = await prepareChecks(root);
  warmGoCache(workspaceConfig);
  expect(checks.map(({ name }) => name)).toEqual(["typecheck", "lint", "test"]);

  const build = await run("typecheck");
  expect(build.findings).toHaveLength(12);
  expect(build).toMatchObject({ stoppedEarly: false });
  expect(build.findings[0]).toMatchObject({ file: "api/tax/tax.go", line: 3 });

  const tested = await run("test");
  expect(testOutcomes(tested)).toEqual([
    "fail api/cart/cart_test.go TestTotal",
    "fail api/cart/cart_test.go TestTotal/empty_cart",
    "pass api/cart/cart_test.go TestAdd",
    "skip api/cart/cart_test.go TestLater",
  ]);
  expect(tested.tests.find(({ status }) => status === "fail").message).toContain("got 1, want 0");
  expect(new Set(tested.findings.map(({ file }) => file))).toEqual(new Set(["api/tax/tax.go"]));
  expect(tested.output).not.toContain('"Action"');

  expect(await run("make test")).toMatchObject({ tests: tested.tests, findings: [] });
  expect(findingLocations(await run("lint"))).toContain("api/cart/cart.go:4 ");
});

const CRASHES = `package shop

import ("log"; "runtime/debug"; "testing")

func deeper(n int) int { return deeper(n+1) + 1 }

func TestParallel(t *testing.T) { t.Parallel() }
func TestFatal(t *testing.T) { log.Fatal("no database") }
func TestOverflow(t *testing.T) { debug.SetMaxStack(1 << 20); deeper(0) }
func TestLast(t *testing.T) {}
`;

test("go test gets past log.Fatal and a stack overflow", async (context) => {
  needs(context, "go version");
  const { run, workspaceConfig } = await prepareChecks(scratch({ "go.mod": MODULE, "a_test.go": CRASHES }));
  warmGoCache(workspaceConfig);

  const tested = await run("test");
  expect(testOutcomes(tested)).toEqual([
    "fail a_test.go TestFatal",
    "fail a_test.go TestOverflow",
    "pass a_test.go TestLast",
    "pass a_test.go TestParallel",
  ]);
  expect(tested).toMatchObject({ passed: false, stoppedEarly: false });
});
