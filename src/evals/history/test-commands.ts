import { narrowToFiles } from "../../checks/narrow.ts";
import { loadGoalConfig } from "../../operations/goals/goal-config.ts";
import { createRequest } from "../../operations/goals/request.ts";
import { withCheckContext } from "../../operations/project/local-checks.ts";
import type { TreeChange } from "../../workspace/git/repository.ts";
import type { CaseWriter } from "./case-writer.ts";

/** One command that passes when all of these do. */
export function joinCommands(commands: string[]): string {
  const distinct = [...new Set(commands)];
  const enclosed = (command: string) => {
    if (/[#\n]/.test(command)) return `(\n${command}\n)`;
    return /[;&|]|\b(cd|exit|exec)\b/.test(command) ? `( ${command} )` : command;
  };
  return (distinct.length > 1 ? distinct.map(enclosed) : distinct).join(" && ");
}

/** The commands that run a commit's changed tests, from the project's test checks as they are in that commit. */
export async function findTestCommands(
  { evalRun, repository }: CaseWriter,
  commit: string,
  tests: TreeChange[],
): Promise<string[]> {
  const { project } = repository;
  const request = createRequest({ cache: false });
  const config = await loadGoalConfig(evalRun.app.paths, evalRun.caller, project.root, request);
  const snapshot = { commit, head: null, branch: null, hasUncommitted: false };
  const spec = { ...config, project, snapshot, request, text: "", mayRunUnconfined: evalRun.mayRunUnconfined };
  const checks = await withCheckContext(evalRun.app, evalRun.caller, spec, async (context) => [
    ...context.checks,
    ...context.relatedChecks,
  ]);

  const entries = tests.flatMap(({ after }) => after ?? []);
  const contents = await repository.read(entries);
  const files = entries.map(({ path }, index) => ({ path, text: String(contents[index]) }));
  return narrowToFiles(
    checks.filter(({ kind }) => kind === "test"),
    files,
  );
}
