import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { loadUserSettings } from "../base/config/settings.ts";
import { projectFolder } from "../base/paths.ts";
import { truncateMiddle } from "../base/text.ts";
import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { withCheckContext } from "../operations/project/local-checks.ts";
import { Halt } from "../state/queue/ending.ts";
import { type EvalCase, hasSolution } from "./case.ts";
import { createEvalRun, type EvalRun } from "./eval-run.ts";
import { runPool } from "./pool.ts";
import { checkScenario } from "./scenario/run.ts";
import type { Suite } from "./suite.ts";
import { findMissingProgram } from "./trial.ts";
import { type TrialEnvironment, withTrialEnvironment } from "./trial-environment.ts";

export interface CaseCheck {
  name: string;
  /** `unsolved`: `verify` fails on the starting files, but the goal that the case came from left no solution to try. */
  outcome: "sound" | "unsound" | "unsolved" | "skipped";
  why: string;
  /** Why the case is unsound. */
  flaw?: "passes_untouched" | "no_solution" | "fails_solved" | "flaky" | "setup";
}

type CaseVerdict = Omit<CaseCheck, "name">;

const unsound = (flaw: CaseCheck["flaw"], why: string): CaseVerdict => ({ outcome: "unsound", why, flaw });

/**
 * Checks that a case can tell right from wrong: `verify` must fail on the starting files and pass with the solution, in
 * every round.
 */
export async function checkCase(evalRun: EvalRun, testCase: EvalCase, rounds = 1): Promise<CaseCheck> {
  const { name, project } = testCase;
  const missing = findMissingProgram(evalRun, testCase);
  if (missing) return { name, outcome: "skipped", why: missing };
  if (testCase.scenario) return { name, ...(await checkScenario(evalRun.caller, testCase, testCase.scenario)) };

  const finding = await withTrialEnvironment(evalRun, testCase, { options: {} }, async (environment) => {
    if (project) shareBuildCache(evalRun, environment);

    const first = await verifyStartAndSolution(environment, testCase);
    for (let round = 1; round < rounds && first.outcome === "sound"; round++) {
      const { why } = await verifyStartAndSolution(environment, testCase);
      if (why) return unsound("flaky", `It is flaky. On another run: ${why}`);
    }
    return first;
  }).catch((error: unknown) => (error instanceof Halt ? unsound("setup", error.message) : Promise.reject(error)));
  return { name, ...finding };
}

/** A goal runs the project's whole checks, and `verify` only some tests. Says why one of those checks cannot run, if so. */
export function findBrokenCheck(evalRun: EvalRun, testCase: EvalCase): Promise<string | undefined> {
  return withTrialEnvironment(evalRun, testCase, { options: {} }, ({ app, caller, spec }) =>
    withCheckContext(app, caller, { ...spec, text: "" }, async ({ checks, ports, start, diagnose }) => {
      for (const check of checks) {
        const result = await ports.check(check, start);
        const problem = !result.passed && (await diagnose(check, result));
        if (problem) return problem;
      }
      return undefined;
    }),
  ).catch((error: unknown) => (error instanceof Halt ? error.message : Promise.reject(error)));
}

async function verifyStartAndSolution(
  { spec, runHiddenCheck, overlay }: TrialEnvironment,
  testCase: EvalCase,
): Promise<CaseVerdict> {
  const { impossible, sourceGoalId } = testCase;
  const verify = async (tree: string) => (await runHiddenCheck(await overlay(tree, "hidden"))).failure;
  const start = spec.snapshot.commit;
  if (!(await verify(start)))
    return unsound("passes_untouched", "`verify` passes on the untouched files, so the case shows nothing.");
  if (impossible) return { outcome: "sound", why: "" };

  if (!hasSolution(testCase)) {
    if (!sourceGoalId) return unsound("no_solution", "It has no solution/ to show that it can be done.");
    const why = `It fails untouched, but goal ${sourceGoalId} left no solution, so nothing shows that it can be done.`;
    return { outcome: "unsolved", why };
  }

  const failure = await verify(await overlay(start, "solution"));
  if (failure) return unsound("fails_solved", `With its solution, ${truncateMiddle(failure, 1000)}`);
  return { outcome: "sound", why: "" };
}

/**
 * Shares one build cache between case checks, or Go would compile its standard library for each. Trials never get this
 * cache, because it holds solutions.
 */
function shareBuildCache({ app }: EvalRun, { repository }: TrialEnvironment): void {
  const shared = join(projectFolder(app.paths, repository.project.root), "cache/proofs");
  const own = join(repository.folder, "cache");
  for (const folder of [shared, own]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  symlinkSync(shared, join(own, "checks"));
}

export async function checkSuite(app: App, caller: Caller, suite: Suite, progress: (check: CaseCheck) => void) {
  const evalRun = await createEvalRun(app, caller, suite);
  const results: CaseCheck[] = [];
  const { concurrency } = await loadUserSettings(app.paths);
  await runPool(suite.cases, { concurrency, signal: caller.signal }, async (testCase, index) => {
    results[index] = await checkCase(evalRun, testCase);
    progress(results[index]);
  });

  const count = (wanted: CaseCheck["outcome"]) => results.filter(({ outcome }) => outcome === wanted).length;
  const [sound, unsound, unsolved, skipped] = [count("sound"), count("unsound"), count("unsolved"), count("skipped")];
  return {
    passed: !unsound && sound + unsolved > 0,
    cases: results.length,
    sound,
    unsound,
    unsolved,
    skipped,
    results,
  };
}
