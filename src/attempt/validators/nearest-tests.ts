// A change that breaks a slow test suite usually breaks a test near it. Running those first gives the verdict sooner.
import { type Check, type CheckResult, filterByStatus, type TestResult } from "../../checks/check.ts";
import { testKey } from "../../checks/compare.ts";
import { narrowCheck } from "../../checks/narrow.ts";
import { parseSteps } from "../../checks/parsing/shell.ts";
import { findRelatedTests } from "../../checks/related-tests.ts";
import type { CheckPorts } from "../ports.ts";
import { readTestFiles } from "./probes/test-trees.ts";
import type { Candidate } from "./validator.ts";

const MIN_SUITE_MS = 10_000;
/** A good change pays for these tests twice, so they must be a small part of the suite. */
const MAX_SHARE_OF_TESTS = 0.25;

/** The tests near the change that it certainly broke. If there are none, the whole check still has to run. */
export async function findBrokenNearestTests(
  check: Check,
  baseline: CheckResult,
  candidate: Candidate,
  ports: CheckPorts,
): Promise<TestResult[]> {
  const { spec, work } = candidate;
  const nearest = !ports.findResult?.(check, work.tree) && (await narrowToNearestTests(check, baseline, candidate));
  if (!nearest) return [];

  const run = (tree: string, again = false) => ports.check(nearest, tree, { phase: "narrowed", again });
  let broken = keepOnly("pass", baseline, filterByStatus((await run(work.tree)).tests, "fail"));
  // A test may fail only because the others did not run before it, or by chance.
  if (broken.length) broken = keepOnly("pass", await run(spec.start), broken);
  return broken.length ? keepOnly("fail", await run(work.tree, true), broken) : [];
}

/** The tests that had this status in a run. Where several share a name, all of them must have had it. */
function keepOnly(status: TestResult["status"], run: CheckResult, tests: TestResult[]): TestResult[] {
  const keys = new Set(filterByStatus(run.tests, status).map(testKey));
  for (const test of run.tests) if (test.status !== status) keys.delete(testKey(test));
  return tests.filter((test) => keys.has(testKey(test)));
}

async function narrowToNearestTests(check: Check, baseline: CheckResult, candidate: Candidate) {
  // A narrowed check leaves out a script's other steps, which the change may need.
  const isOneStep = parseSteps(check.expanded).length === 1;
  if (check.role !== "watched" || check.kind !== "test" || !isOneStep || baseline.durationMs < MIN_SUITE_MS)
    return undefined;

  const { workspaceConfig, spec, work } = candidate;
  const { existing } = await findRelatedTests(check, workspaceConfig.repository, spec.start, work.tree);
  const count = baseline.tests.filter(({ file }) => file && existing.includes(file)).length;
  if (!count || count > baseline.tests.length * MAX_SHARE_OF_TESTS) return undefined;

  const narrowed = narrowCheck(check, await readTestFiles(candidate, existing));
  return narrowed && { ...narrowed, name: `${check.name} (nearest files)`, needsVerdictOnly: true };
}
