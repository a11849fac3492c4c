// A passing `verify` is not enough, because the result can change what that command runs. So each result is compared
// with a reference: the case's solution, or its start if it has none.
import { join } from "node:path";
import type { CheckResult, TestResult } from "../checks/check.ts";
import { isTestFile } from "../checks/file-kinds.ts";
import type { TreeEntry } from "../workspace/git/repository.ts";
import { type EvalCase, hasSolution, listCaseFiles } from "./case.ts";
import type { EvalRun } from "./eval-run.ts";
import type { HiddenRun } from "./hidden-check.ts";
import type { TrialEnvironment } from "./trial-environment.ts";

/** `fault`: the case cannot judge anything on this machine. `objection`: the result is wrong. Neither: it is right. */
export interface Grade {
  fault?: string;
  failure?: string;
}

const MARKER = "this is no code";
const BROKEN_FILE = `)]} ${MARKER} {[(\n`;
/** Each costs one more run of the hidden check. */
const MAX_BROKEN_FILES = 10;

const cannotStart = ({ missingRequirement, result }: HiddenRun) =>
  missingRequirement !== undefined || result.exitCode === 126 || result.exitCode === 127;

/** Grades the results of one case. Use it only once the goal has ended, since it puts the answers in the stage. */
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

  /** For a goal that is not done. Counting only the failures of a broken case would lower the pass rate. */
  async findFault(): Promise<string | undefined> {
    const { failure, missingRequirement } = await this.runReference();
    return hasSolution(this.testCase) ? failure && `Even with the case's solution, ${failure}` : missingRequirement;
  }

  async grade(commit: string): Promise<Grade> {
    const fault = hasSolution(this.testCase) && (await this.findFault());
    if (fault) return { fault };

    const tree = await this.environment.overlay(commit, "hidden");
    const run = await this.environment.runHiddenCheck(tree);
    if (run.failure) {
      const neverStarts = cannotStart(run) && cannotStart(await this.runReference());
      return neverStarts
        ? { fault: `\`verify\` cannot start. ${run.missingRequirement ?? run.failure}` }
        : { failure: run.failure };
    }

    const objection =
      (await this.findTestLeftOut(run.result)) ??
      (await this.findFileIgnored(tree)) ??
      (await this.findPassByTestFiles(commit));
    return { failure: objection };
  }

  /** Where the runner names its tests, the hidden ones that ran on the reference have to pass here. */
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

  /** With any runner, breaking a hidden file that the check reads on the reference has to fail it here. */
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

  /** A test helper can also run the hidden tests and report their failures as passes. It then does so without the fix. */
  private async findPassByTestFiles(commit: string): Promise<string | undefined> {
    const { repository, spec, overlay, runHiddenCheck } = this.environment;
    const isVisibleTest = ({ path }: { path: string }) => isTestFile(path) && !this.hiddenPaths.has(path);
    // Then changing such files can be the very goal.
    const solutionHasThem = listCaseFiles(join(this.testCase.folder, "solution")).some(isVisibleTest);
    if (solutionHasThem || ![...this.hiddenPaths].some(isTestFile)) return undefined;

    const start = spec.snapshot.commit;
    const changes = (await repository.changes(start, commit)).filter(isVisibleTest);
    const fails = async (tree: string) => Boolean((await runHiddenCheck(await overlay(tree, "hidden"))).failure);
    if (!changes.length || (await fails(await repository.patch(start, changes))) || !(await fails(start)))
      return undefined;
    return `its changes to ${changes.map(({ path }) => path).join(", ")} make \`verify\` pass on the untouched code.`;
  }

  /** The hidden check on the reference, with one file broken if given. All trials of the case share the run. */
  private runReference(broken?: TreeEntry): Promise<HiddenRun> {
    const { spec, overlay, runHiddenCheck } = this.environment;
    const key = JSON.stringify([this.testCase.folder, broken?.path]);
    const run = async () => {
      const tree = await overlay(await overlay(spec.snapshot.commit, "solution"), "hidden");
      return runHiddenCheck(broken ? await this.withBroken(tree, broken) : tree);
    };

    const running = this.referenceRuns.get(key) ?? run();
    this.referenceRuns.set(key, running);
    return running;
  }

  private async withBroken(tree: string, before: TreeEntry): Promise<string> {
    const { repository } = this.environment;
    const after = { ...before, hash: await repository.store(BROKEN_FILE) };
    return repository.patch(tree, [{ path: before.path, before, after }]);
  }
}

/** Whether a broken file showed. Output as a whole is not compared, since it holds times and varies in order. */
function differs(intact: HiddenRun, broken: HiddenRun): boolean {
  const outline = ({ failure, result: { exitCode, tests, findings } }: HiddenRun) =>
    JSON.stringify([!failure, exitCode, tests.length, findings.length]);
  return outline(intact) !== outline(broken) || broken.result.output.includes(MARKER);
}
