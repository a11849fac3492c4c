import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { projectFolder } from "../config/paths.ts";
import { userSettings } from "../config/settings.ts";
import type { Caller } from "../operations/caller.ts";
import { Halt } from "../queue/ending.ts";
import { clip } from "../sandbox/output.ts";
import { type Case, hasSolution } from "./case.ts";
import { type Lab, openLab } from "./lab.ts";
import { runPool } from "./pool.ts";
import { checkScenario } from "./scenario/play.ts";
import { type Stage, withStage } from "./stage.ts";
import type { Suite } from "./suite.ts";
import { missingFor } from "./trial.ts";

export interface CaseCheck {
  name: string;
  /** `unsolved`: it fails untouched, and comes from a goal that left no solution to try. */
  outcome: "sound" | "unsound" | "unsolved" | "skipped";
  why: string;
  /** What makes it unsound. */
  flaw?: "passes_untouched" | "no_solution" | "fails_solved" | "flaky" | "setup";
}

type Finding = Omit<CaseCheck, "name">;

const unsound = (flaw: CaseCheck["flaw"], why: string): Finding => ({ outcome: "unsound", why, flaw });

/**
 * Proves that a case can tell right from wrong: its hidden check fails untouched, and passes with its solution.
 * It has to do so in each of the rounds.
 */
export async function checkCase(lab: Lab, testCase: Case, rounds = 1): Promise<CaseCheck> {
  const { name, project } = testCase;
  const missing = missingFor(lab, testCase);
  if (missing) return { name, outcome: "skipped", why: missing };
  if (testCase.scenario) return { name, ...(await checkScenario(lab.caller, testCase, testCase.scenario)) };

  const finding = await withStage(lab, testCase, { options: {} }, async (stage) => {
    if (project) shareBuildCache(lab, stage);

    const first = await tryBothWays(stage, testCase);
    for (let round = 1; round < rounds && first.outcome === "sound"; round++) {
      const { why } = await tryBothWays(stage, testCase);
      if (why) return unsound("flaky", `It is flaky. On another run: ${why}`);
    }
    return first;
  }).catch((error: unknown) => (error instanceof Halt ? unsound("setup", error.message) : Promise.reject(error)));
  return { name, ...finding };
}

async function tryBothWays({ spec, runHiddenCheck, overlay }: Stage, testCase: Case): Promise<Finding> {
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

  const objection = await verify(await overlay(start, "solution"));
  if (objection) return unsound("fails_solved", `With its solution, ${clip(objection, 1000)}`);
  return { outcome: "sound", why: "" };
}

/** Go would compile its standard library again for each case. Trials never see this cache, which holds solutions. */
function shareBuildCache({ caller }: Lab, { repository }: Stage): void {
  const shared = join(projectFolder(caller.paths, repository.project.root), "cache/proofs");
  const own = join(repository.folder, "cache");
  for (const folder of [shared, own]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  symlinkSync(shared, join(own, "checks"));
}

export async function checkSuite(caller: Caller, suite: Suite, progress: (check: CaseCheck) => void) {
  const lab = await openLab(caller, suite);
  const results: CaseCheck[] = [];
  const { concurrency } = await userSettings(caller.paths);
  await runPool(suite.cases, { concurrency, signal: caller.signal }, async (testCase, index) => {
    results[index] = await checkCase(lab, testCase);
    progress(results[index]);
  });

  const count = (wanted: CaseCheck["outcome"]) => results.filter(({ outcome }) => outcome === wanted).length;
  const counts = {
    sound: count("sound"),
    unsound: count("unsound"),
    unsolved: count("unsolved"),
    skipped: count("skipped"),
  };
  return { passed: !counts.unsound && counts.sound + counts.unsolved > 0, cases: results.length, ...counts, results };
}
