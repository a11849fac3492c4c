import { type Check, type CheckResult, type Finding, filterByStatus, isMet } from "../../../checks/check.ts";
import { compareRuns, findNewFailureText, NO_FILE_CHANGES, testKey } from "../../../checks/compare.ts";
import type { TestFile } from "../../../checks/ecosystem.ts";
import { MIN_NARROWED_MS, narrowCheck } from "../../../checks/narrow.ts";
import type { CheckPorts, CheckRunOptions } from "../../ports.ts";
import type { Candidate } from "../validator.ts";
import type { Effect } from "./bisect.ts";

const MIN_DEFAULT_BUDGET_MS = 30_000;
/** A run that takes this much longer than usual is taken to be in an endless loop. */
const loopLimit = (usualMs: number) => usualMs * 3 + 2000;

/** A check, and its result on the tree that probes vary. */
export interface Reference {
  check: Check;
  result: CheckResult;
}

export type ProbeRunner = Awaited<ReturnType<typeof createProbeRunner>>;

/** Runs checks on variants of a result, within one budget of time. */
export async function createProbeRunner({ spec, work }: Candidate, ports: CheckPorts & { deadline?: AbortSignal }) {
  const references: Reference[] = [];
  for (const check of spec.checks) references.push({ check, result: await ports.check(check, work.tree) });

  const checksMs = references.reduce((sum, { result }) => sum + result.durationMs, 0);
  const endsAt = performance.now() + (spec.probeBudgetMs ?? Math.max(MIN_DEFAULT_BUDGET_MS, 2 * checksMs));
  const leftMs = () => (ports.deadline?.aborted ? 0 : endsAt - performance.now());

  /** Returns undefined if the budget does not allow the run, or ends during it. `spareMs` is kept for later runs. */
  async function run({ check, result: usual }: Reference, tree: string, options: CheckRunOptions, spareMs = 0) {
    const isKnown = tree === spec.start || tree === work.tree;
    if (isKnown && references.some((each) => each.check === check) && !options.repeat) return ports.check(check, tree);

    const allowedMs = leftMs() - spareMs;
    if (allowedMs < usual.durationMs) return undefined;
    const timeoutMs = Math.ceil(Math.min(allowedMs, loopLimit(usual.durationMs)));
    const result = await ports.check({ ...check, timeoutMs }, tree, options);
    return result.timedOut && allowedMs < loopLimit(usual.durationMs) ? undefined : result;
  }

  /** A quicker check that runs only these test files. It is used only if their tests end as in the whole check. */
  async function narrow(whole: Reference, files: TestFile[]): Promise<Reference | undefined> {
    const check = whole.result.durationMs >= MIN_NARROWED_MS && narrowCheck(whole.check, files);
    if (!check) return undefined;
    const result = await run({ check, result: whole.result }, work.tree, { phase: "narrowed" });
    if (!result?.tests.length) return undefined;

    const statuses = new Map(whole.result.tests.map((test) => [testKey(test), test.status]));
    const isAlike = result.tests.every((test) => (statuses.get(testKey(test)) ?? test.status) === test.status);
    return isAlike && !result.findings.length ? { check, result } : undefined;
  }

  return { references, run, narrow };
}

/** How a run on a variant differs from the reference. `failures` are the tests, or lines of output, that newly fail. */
export function compareVariant({ check, result: usual }: Reference, run: CheckResult) {
  const { regressions } = compareRuns(usual, run, NO_FILE_CHANGES);
  // Tests are counted and not matched by name, because a name can hold the time of the run.
  const count = ({ tests }: CheckResult) => filterByStatus(tests, "pass", "fail").length;
  const hasFewerTests = count(run) < count(usual);
  const known = new Set(usual.tests.map(({ name }) => name));
  // Some runners report a file that cannot be loaded as a failing test, under a new name.
  const isOfTest = ({ code, message }: Finding) =>
    code === "failed" && (!hasFewerTests || [...known].some((name) => message.startsWith(name)));
  const failures = regressions.filter(isOfTest).map(({ message }) => message);
  const outcome = (effect: Effect) => ({ effect, failures });

  if (failures.length || run.timedOut) return outcome("different");
  if (regressions.length || (hasFewerTests && !run.passed)) return outcome("broken");
  if (usual.tests.length) return outcome(hasFewerTests ? "different" : "same");

  const isWorse = (usual.passed && !run.passed) || (isMet(check, usual) && !isMet(check, run));
  const hasNewText = findNewFailureText(usual, run).length > 0;
  return isWorse || hasNewText ? { effect: "different" as const, failures: [run.output] } : outcome("same");
}
