// A passing `verify` is not enough, because the result can change what that command runs. So each result is compared
// with a reference: the case's solution, or its starting files if it has none.

import { join } from "node:path";
import type { CheckResult, TestResult } from "../checks/check.ts";
import { isTestFile } from "../checks/file-kinds.ts";
import type { TreeEntry } from "../workspace/git/repository.ts";
import { type EvalCase, hasSolution, listCaseFiles } from "./case.ts";
import type { EvalRun } from "./eval-run.ts";
import type { HiddenRun } from "./hidden-check.ts";
import { explainNamedTests, hasNamedTests } from "./named-tests.ts";
import type { TrialEnvironment } from "./trial-environment.ts";

/**
 * `fault`: the case cannot be graded on this machine. `failure`: the result is wrong. With neither, the result is
 * right.
 */
export interface Grade {
  fault?: string;
  failure?: string;
}

const MARKER = "this is no code";
const BROKEN_FILE = `)]} ${MARKER} {[(\n`;
/** Each deliberately broken file costs one more run of the hidden check. */
const MAX_BROKEN_FILES = 10;

const cannotStart = ({ missingRequirement, result }: HiddenRun) =>
  missingRequirement !== undefined || result.exitCode === 126 || result.exitCode === 127;

/**
 * Grades the results of one case. Use it only after the goal has ended, because it adds the answers to the trial's
 * repository.
 */
export class Grader {
  private readonly referenceRuns: EvalRun["referenceRuns"];
  private readonly environment: TrialEnvironment;
  private readonly testCase: EvalCase;
  private readonly hiddenPaths: Set<string>;

  constructor({ referenceRuns }: EvalRun, environment: TrialEnvironment, testCase: EvalCase) {
    this.referenceRuns = referenceRuns;
    this.environment = environment;
    this.testCase = testCase;
    this.hiddenPaths = new Set(listCaseFiles(join(testCase.folder, "hidden")).map(({ path }) => path));
  }

  /** Tells whether the case itself is broken on this machine. A goal that is not done must not be blamed for that. */
  async findFault(): Promise<string | undefined> {
    const { failure, missingRequirement } = await this.runReference();
    const fault = hasSolution(this.testCase)
      ? failure && `Even with the case's solution, ${failure}`
      : missingRequirement;
    return fault ?? (await this.findPassAtStart());
  }

  /** The named tests were chosen in another environment. In this one, they may pass with no change at all. */
  private async findPassAtStart(): Promise<string | undefined> {
    if (!hasNamedTests(this.testCase)) return undefined;
    const { spec, overlay, runHiddenCheck } = this.environment;
    const { failure } = await this.share("start", async () =>
      runHiddenCheck(await overlay(spec.snapshot.commit, "hidden")),
    );
    return failure ? undefined : "Its named tests pass on the untouched files here, so the case shows nothing.";
  }

  async grade(commit: string): Promise<Grade> {
    const fault = await (hasSolution(this.testCase) ? this.findFault() : this.findPassAtStart());
    if (fault) return { fault };

    const tree = await this.environment.overlay(commit, "hidden");
    const run = await this.environment.runHiddenCheck(tree);
    if (run.failure) {
      const neverStarts = cannotStart(run) && cannotStart(await this.runReference());
      return neverStarts
        ? { fault: `\`verify\` cannot start. ${run.missingRequirement ?? run.failure}` }
        : { failure: run.failure };
    }

    const notRun = hasNamedTests(this.testCase)
      ? explainNamedTests(this.testCase, run.result, (await this.runReference()).result)
      : ((await this.findTestLeftOut(run.result)) ?? (await this.findFileIgnored(tree)));
    return { failure: notRun ?? (await this.findPassByTestFiles(commit)) };
  }

  /** If the runner reports test names, every hidden test that ran on the reference must also run on the result. */
  private async findTestLeftOut(result: CheckResult): Promise<string | undefined> {
    if (!this.hiddenPaths.size) return undefined;

    const hiddenTests = ({ tests }: CheckResult): TestResult[] =>
      tests.filter(({ file, status }) => status !== "skip" && this.hiddenPaths.has(file ?? ""));
    const [expected, passed] = [hiddenTests((await this.runReference()).result), hiddenTests(result)];

    // A name can hold a value that differs between runs, so a missing name counts only when fewer tests ran.
    if (passed.length >= expected.length) return undefined;
    const missing = expected.find(({ file, name }) => !passed.some((each) => each.file === file && each.name === name));
    return missing && `the hidden test "${missing.name}" in ${missing.file} did not run.`;
  }

  /**
   * Breaks each hidden file in turn. If the check notices that on the reference, it must also fail on the result. This
   * works with any runner.
   */
  private async findFileIgnored(tree: string): Promise<string | undefined> {
    const files = (await this.environment.repository.entries(tree))
      .filter(({ path, mode }) => this.hiddenPaths.has(path) && mode.startsWith("100"))
      .sort((a, b) => Number(isTestFile(b.path)) - Number(isTestFile(a.path)));

    for (const file of files.slice(0, MAX_BROKEN_FILES)) {
      const { failure } = await this.environment.runHiddenCheck(await this.withBroken(tree, file));
      if (!failure && differs(await this.runReference(), await this.runReference(file)))
        return `\`verify\` no longer depends on the hidden file ${file.path}: it passes even when that file is broken.`;
    }
    return undefined;
  }

  /**
   * A changed test helper can report failures as passes. This is detected by applying only the result's test files to
   * the starting code.
   */
  private async findPassByTestFiles(commit: string): Promise<string | undefined> {
    const { repository, spec, overlay, runHiddenCheck } = this.environment;
    const isVisibleTest = ({ path }: { path: string }) => isTestFile(path) && !this.hiddenPaths.has(path);
    // If the solution changes visible test files, changing them may be the goal itself.
    const solutionHasThem = listCaseFiles(join(this.testCase.folder, "solution")).some(isVisibleTest);
    if (solutionHasThem || ![...this.hiddenPaths].some(isTestFile)) return undefined;

    const start = spec.snapshot.commit;
    const changes = (await repository.changes(start, commit)).filter(isVisibleTest);
    const fails = async (tree: string) => Boolean((await runHiddenCheck(await overlay(tree, "hidden"))).failure);
    if (!changes.length || (await fails(await repository.applyChanges(start, changes))) || !(await fails(start)))
      return undefined;
    return `its changes to ${changes.map(({ path }) => path).join(", ")} make \`verify\` pass on the untouched code.`;
  }

  /** Runs the hidden check on the reference, optionally with one file broken. */
  private runReference(broken?: TreeEntry): Promise<HiddenRun> {
    const { spec, overlay, runHiddenCheck } = this.environment;
    return this.share(`reference ${broken?.path ?? ""}`, async () => {
      const tree = await overlay(await overlay(spec.snapshot.commit, "solution"), "hidden");
      return runHiddenCheck(broken ? await this.withBroken(tree, broken) : tree);
    });
  }

  /** All trials of the case share a run that does not depend on their results. */
  private share(name: string, run: () => Promise<HiddenRun>): Promise<HiddenRun> {
    const key = JSON.stringify([this.testCase.folder, name]);
    const running = this.referenceRuns.get(key) ?? run();
    this.referenceRuns.set(key, running);
    return running;
  }

  private async withBroken(tree: string, before: TreeEntry): Promise<string> {
    const { repository } = this.environment;
    const after = { ...before, hash: await repository.store(BROKEN_FILE) };
    return repository.applyChanges(tree, [{ path: before.path, before, after }]);
  }
}

/**
 * Whether the check noticed a broken file. The whole output is not compared, because it holds times and varies in
 * order.
 */
function differs(intact: HiddenRun, broken: HiddenRun): boolean {
  const outline = ({ failure, result: { exitCode, tests, findings } }: HiddenRun) =>
    JSON.stringify([!failure, exitCode, tests.length, findings.length]);
  return outline(intact) !== outline(broken) || broken.result.output.includes(MARKER);
}
