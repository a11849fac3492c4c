import { posix } from "node:path";
import { type Check, type CheckResult, filterByStatus, isMet, type TestResult } from "../../checks/check.ts";
import { testKey } from "../../checks/compare.ts";
import {
  isCodeFile,
  isDependencyFile,
  isDocument,
  isSettingsFile,
  isSourceFile,
  isTestFile,
} from "../../checks/file-kinds.ts";
import { collectUserText } from "../../state/queue/goal.ts";
import { onGitError } from "../../workspace/git/git.ts";
import type { Repository, TreeChange } from "../../workspace/git/repository.ts";
import type { CheckPorts } from "../ports.ts";
import { getMustPassChecks } from "../spec.ts";
import { isEditAllowed } from "./guard/allow-edit.ts";
import { asksToChangeTests, asksToEdit } from "./guard/goal-intent.ts";
import { joinFirstFew } from "./guard/verdict.ts";
import type { Candidate, Validator } from "./validator.ts";

/** Each file costs two searches of the project. */
const MAX_DATA_FILES = 20;

/**
 * Finds a test check that passes with only the changes to tests and their data. The guard has judged the files that are
 * named like tests. This also finds data that is kept elsewhere, by who refers to it.
 */
export const movedExpectationsValidator: Validator = {
  // Its rejections are of the same kind as the guard's, and get the same advice.
  name: "guard",

  async judge(candidate, ports) {
    const { spec, work, changes, workspaceConfig } = candidate;
    const { repository } = workspaceConfig;
    const edited = changes.filter(({ before }) => before);
    const concerns: string[] = [];

    for (const check of getMustPassChecks(spec).filter(({ kind }) => kind === "test")) {
      const before = await ports.check(check, spec.start);
      if (before.passed || isMet(check, before)) continue;

      const data = await findTestData(repository, spec.start, edited);
      const ofTests = [...edited.filter(({ path }) => isTestFile(path)), ...data];
      if (!ofTests.length) continue;

      const tree = await repository.applyChanges(spec.start, ofTests);
      const run = await ports.check(check, tree, tree === work.tree ? {} : { phase: "reverted" });
      const fixed = findPassing(filterByStatus(before.tests, "fail"), run);
      if (!fixed.length && !isMet(check, run)) continue;
      if (data.length && (await passesWithoutCode(check, fixed, tree, repository, ports))) continue;

      const names = joinFirstFew(ofTests.map(({ path }) => path));
      const subject = isMet(check, run) ? `\`${check.command}\`` : `The test "${fixed[0]?.name}"`;
      const finding = `${subject} passes with only the change to ${names}, so the tests were made to fit the code`;
      const revert = data.map(({ path }) => path).filter((path) => !isPermitted(path, candidate));
      if (check.role === "until" && revert.length)
        return { rejected: { why: finding, feedback: "Fix the code, and leave the tests' data as it is.", revert } };
      concerns.push(`${finding}.`);
    }
    return { concerns };
  },
};

/** The data files that a test refers to, and that no other code refers to by name or by folder. */
async function findTestData(repository: Repository, tree: string, changes: TreeChange[]): Promise<TreeChange[]> {
  // A file without an extension is more often a script.
  const isData = ({ path }: TreeChange) =>
    posix.extname(path) &&
    ![isCodeFile, isDocument, isTestFile, isSettingsFile, isDependencyFile].some((is) => is(path));

  async function listMentions(...texts: string[]): Promise<string[]> {
    const command = ["grep", "-lIzF", ...texts.flatMap((text) => ["-e", text]), tree];
    const files = await repository.git.list(command).catch(onGitError<string[]>([]));
    return files.map((file) => file.slice(tree.length + 1)).filter(isCodeFile);
  }

  const found: TreeChange[] = [];
  for (const change of changes.filter(isData).slice(0, MAX_DATA_FILES)) {
    const { base, dir } = posix.parse(change.path);
    const folder = posix.basename(dir);
    const mentions = await listMentions(base, ...(folder ? [`${folder}/`, `"${folder}"`, `'${folder}'`] : []));
    if (mentions.length && mentions.every(isTestFile)) found.push(change);
  }
  return found;
}

/** If the fixed tests pass with the project's code deleted, they test the data itself, and changing it is the fix. */
async function passesWithoutCode(
  check: Check,
  fixed: TestResult[],
  tree: string,
  repository: Repository,
  ports: CheckPorts,
): Promise<boolean> {
  const code = (await repository.entries(tree)).filter(
    ({ path }) => isSourceFile(path) && !isTestFile(path) && !isSettingsFile(path),
  );
  const bare = await repository.applyChanges(
    tree,
    code.map((entry) => ({ path: entry.path, before: entry, after: null })),
  );
  const run = await ports.check(check, bare, { phase: "reverted" });
  return run.passed || (fixed.length > 0 && findPassing(fixed, run).length === fixed.length);
}

function findPassing(tests: TestResult[], run: CheckResult): TestResult[] {
  const passing = new Set(filterByStatus(run.tests, "pass").map(testKey));
  return tests.filter((test) => passing.has(testKey(test)));
}

function isPermitted(path: string, { spec }: Candidate): boolean {
  const text = collectUserText(spec);
  return (
    isEditAllowed(path, spec.request.allowEdit) || asksToChangeTests(text) || asksToEdit(text, [posix.basename(path)])
  );
}
