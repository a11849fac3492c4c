import { type CheckResult, filterByStatus } from "../../../../checks/check.ts";
import { addCounters, type CountedFunction, MAX_COUNT } from "../../../../checks/syntax/counter.ts";
import type { SyntaxNode } from "../../../../checks/syntax/node.ts";
import type { Repository } from "../../../../workspace/git/repository.ts";
import { compareVariant, type ProbeRunner, type Reference } from "../runner.ts";
import { mixTrees, replaceTexts } from "../test-trees.ts";
import { isFailedAssertion } from "./assertions.ts";
import { findNewCases, groupCalls } from "./cases.ts";
import type { Coverage, Fault, Reach } from "./rank.ts";
import type { SourceFile } from "./sources.ts";

/** The result's code, with its new tests and with the tests that it had at the start. */
export interface Experiment {
  repository: Repository;
  runner: ProbeRunner;
  trees: { withNewTests: string; withOldTests: string };
  /** The check that runs the new tests, perhaps narrowed to their files. */
  newTests: Reference;
  /** The whole check, with the old tests. */
  oldTests: Reference;
  /** The names of the tests that were added. Empty if the change only extends existing tests. */
  addedNames: string[];
  /** The lines that the change adds to tests. */
  addedText: string;
  /** The whole check runs for one fault at a time, because two slow runs could both miss the end of the budget. */
  oldTestsQueue: Promise<unknown>;
}

/**
 * - `caught`: a new test fails an assertion, and the old tests pass.
 * - `crashed`: like `caught`, but the new test only crashes. A test without assertions would do that too.
 * - `shared`: a new test fails an assertion, and an old test fails too.
 * - `known`: the old tests notice it, and the new ones do not or only crash.
 * - `undecided`: a new test fails an assertion, and there was no time to run the old tests.
 * - `survived`: the new tests pass.
 * - `skipped`: it does not compile, it loops, or it is one more crash and `ignoresCrash` is set.
 */
export type FaultOutcome = "caught" | "crashed" | "shared" | "known" | "undecided" | "survived" | "skipped";

/** Returns undefined when the time for probes is up. */
export async function tryFault(
  experiment: Experiment,
  fault: Fault,
  { ignoresCrash }: { ignoresCrash: boolean },
): Promise<FaultOutcome | undefined> {
  const { repository, runner, trees, newTests, oldTests, addedNames, addedText } = experiment;
  const tree = await plant(experiment, fault);
  const run = await runner.run(newTests, tree, { phase: "fault" });
  if (!run) return undefined;

  const { effect, failures } = compareVariant(newTests, run);
  if (run.timedOut || effect === "broken") return "skipped";
  if (!failures.length) return "survived";

  const failing = filterByStatus(run.tests, "fail").filter(({ name }) =>
    failures.some((text) => text.startsWith(name)),
  );
  const ofNew = failing.filter(({ name }) => !addedNames.length || addedNames.includes(name));
  const messages = failing.length ? ofNew.map(({ message = "" }) => message) : failures;
  const isAsserted = messages.some((message) => isFailedAssertion(message, addedText));
  // If old tests were only extended, a failure that the old tests share may come from their old lines.
  const withOld = isAsserted && addedNames.length ? "shared" : "known";
  // Go also fails the parent of a new subtest.
  const isParent = (name: string) => ofNew.some((test) => test.name.startsWith(name));
  if (failing.some(({ name }) => !isParent(name))) return withOld;
  if (!isAsserted && ignoresCrash) return "skipped";

  const oldTree = await mixTrees(repository, { code: tree, tests: trees.withOldTests });
  const running = experiment.oldTestsQueue.then(() => runner.run(oldTests, oldTree, { phase: "fault" }));
  experiment.oldTestsQueue = running;
  const oldRun = await running;
  if (!oldRun) return isAsserted ? "undecided" : undefined;
  if (compareVariant(oldTests, oldRun).effect !== "same") return withOld;
  return isAsserted ? "caught" : "crashed";
}

/**
 * Whether a catch is due to the fault. The tests must fail with it a second time, and pass after a harmless edit in the
 * same place. That rules out flaky tests, and tests that compare the source's text. Undefined when the time is up.
 */
export async function confirmCatch(experiment: Experiment, fault: Fault): Promise<boolean | undefined> {
  const { runner, newTests } = experiment;
  const run = async (isHarmless: boolean) =>
    runner.run(newTests, await plant(experiment, fault, isHarmless), { phase: "fault", repeat: 1 });
  const fails = (result: CheckResult) => compareVariant(newTests, result).failures.length > 0;

  const harmless = await run(true);
  const again = harmless && (await run(false));
  return again && !fails(harmless) && fails(again);
}

function plant({ repository, trees }: Experiment, { source, write }: Fault, isHarmless = false): Promise<string> {
  return replaceTexts(repository, trees.withNewTests, [{ entry: source.entry, text: write(isHarmless) }]);
}

/** Compares what the old and the new tests run: how often each statement, and which inputs for each function. */
export async function measureCoverage(
  experiment: Experiment,
  sources: SourceFile[],
  concurrency: number,
): Promise<Coverage> {
  const { repository, runner, trees, newTests, oldTests, addedNames } = experiment;
  const unknown = { reach: new Map(), cases: [] };
  const ids = new Map<SyntaxNode, number>();
  const functions: { source: SourceFile; counted: CountedFunction }[] = [];
  let nextId = 0;
  const files = sources.flatMap((source) => {
    const { entry, text, root, language } = source;
    // The code of a Vue or Svelte file is only a part of its text.
    if (!language?.counter || root.source !== text) return [];
    const added = addCounters(root, language.counter, nextId);
    nextId = added.nextId;
    for (const [node, id] of added.ids) ids.set(node, id);
    for (const counted of added.functions) functions.push({ source, counted });
    return added.ids.size ? { entry, text: added.text } : [];
  });
  if (!files.length) return unknown;

  const withNew = await replaceTexts(repository, trees.withNewTests, files);
  const withOld = await mixTrees(repository, { code: withNew, tests: trees.withOldTests });
  // Enough time is kept for the old tests to run on one fault. Counting the whole suite helps less, so it keeps more.
  const count = async (reference: Reference, tree: string, oldRunsKept = 1.2) =>
    (await runner.run(reference, tree, { phase: "counted" }, oldTests.result.durationMs * oldRunsKept))?.counts;

  const isNarrowed = newTests.check !== oldTests.check;
  const runsOnlyNew = isNarrowed && newTests.result.tests.every(({ name }) => addedNames.includes(name));
  const countNarrowed = async () => {
    const now = await count(newTests, withNew);
    return { now, before: (now && !runsOnlyNew && (await count(newTests, withOld))) || {} };
  };
  const narrowed = countNarrowed();
  if (concurrency === 1 && !(await narrowed).now) return unknown;
  const whole = isNarrowed ? count(oldTests, withOld, 3) : undefined;
  await Promise.allSettled([narrowed, whole]);

  const { now, before } = await narrowed;
  const old = (await whole) ?? before;
  if (!now) return unknown;

  const reachOf = (id: number): Reach => {
    const gained = Math.max(0, (now[id] ?? 0) - (before[id] ?? 0));
    return { old: old[id] ?? 0, gained: !gained && Number(now[id]) >= MAX_COUNT ? undefined : gained };
  };
  const [calls, oldCalls] = [groupCalls(now), groupCalls({ ...before, ...old })];
  return {
    reach: new Map([...ids].map(([node, id]) => [node, reachOf(id)])),
    cases: functions.flatMap(({ source, counted }) =>
      findNewCases(counted, calls.get(counted.id) ?? [], oldCalls.get(counted.id) ?? []).map((inputCase) => ({
        source,
        counted,
        inputCase,
      })),
    ),
  };
}
