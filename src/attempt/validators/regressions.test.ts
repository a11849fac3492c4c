import { expect, test } from "vitest";
import { regressionsValidator } from "./regressions.ts";

const LINT = { name: "lint", kind: "lint", command: "lint", expanded: "lint", scope: [], timeoutMs: 1000 };

/** Judges two runs of a check. Each passes with no findings unless its argument says otherwise. */
function judge(before, after) {
  const runs = { before, after };
  const candidate = { spec: { checks: [LINT], start: "before", request: {} }, work: { tree: "after" }, changes: [] };
  const check = async (_, tree) => ({ passed: true, findings: [], tests: [], output: "", ...runs[tree] });
  return regressionsValidator.judge(candidate, { check });
}

test("a check that passes because it now looks at nothing is a regression", async () => {
  expect(await judge({}, { empty: true })).toEqual({ rejected: { why: "`lint` no longer finds anything to look at" } });
});

test("a check that never had anything to look at is reported as not checked", async () => {
  expect((await judge({ empty: true }, { empty: true })).notChecked).toEqual(["`lint` found nothing to look at."]);
});

test("a check that now runs out of time is a regression, even though it failed before", async () => {
  const { rejected } = await judge({ passed: false }, { passed: false, timedOut: true });

  expect(rejected).toEqual({ why: "`lint` got worse", feedback: expect.stringContaining("did not finish in 1s") });
});
