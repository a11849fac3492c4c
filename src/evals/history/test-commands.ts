import { posix } from "node:path";
import picomatch from "picomatch";
import type { Check } from "../../checks/check.ts";
import type { TestFile } from "../../checks/ecosystem.ts";
import { ECOSYSTEMS } from "../../checks/ecosystems/index.ts";
import { folderContains } from "../../checks/folders.ts";
import { parseSteps, type ShellStep, shellQuote } from "../../checks/parsing/shell.ts";
import { loadGoalConfig } from "../../operations/goals/goal-config.ts";
import { createRequest } from "../../operations/goals/submit.ts";
import { withCheckContext } from "../../operations/project/local-checks.ts";
import type { TreeChange } from "../../workspace/git/repository.ts";
import type { CaseWriter } from "./case-writer.ts";

const TEST_RUNNERS = ECOSYSTEMS.flatMap(({ testRunner }) => testRunner ?? []);

const TAKES_NO_VALUE = /^([^-].*|.*=.*|-[qvxs]+|--(test|run|ci|coverage|verbose)|-race|-short|-cover)$/;

const selectByPath = (files: TestFile[]) => files.map(({ path }) => (path.startsWith("-") ? `./${path}` : path));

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
  const checks = await withCheckContext(evalRun.app, evalRun.caller, spec, async (context) => context.checks);

  const entries = tests.flatMap(({ after }) => after ?? []);
  const contents = await repository.read(entries);
  const files = entries.map(({ path }, index) => ({ path, text: String(contents[index]) }));
  return narrowToFiles(
    checks.filter(({ kind }) => kind === "test"),
    files,
  );
}

/**
 * Rewrites the test commands to run only these files. If no known runner is found, the commands are returned as they
 * are.
 */
export function narrowToFiles(checks: Pick<Check, "command" | "expanded">[], files: TestFile[]): string[] {
  const calls = checks.flatMap(findRunnerCalls).sort((a, b) => depthOf(b.step) - depthOf(a.step));
  const callFor = ({ path }: TestFile) =>
    calls.find(({ runner, step }) => runner.accepts.test(path) && folderContains(step.folder, path));

  const commands = calls.flatMap((call) => {
    const { command, runner, step } = call;
    const own = files
      .filter((file) => callFor(file) === call)
      .map(({ path, text }) => ({ path: posix.relative(step.folder, path), text }));
    if (!own.length) return [];

    const text = [...withoutTargets(step, own), ...(runner.select ?? selectByPath)(own).map(shellQuote)].join(" ");
    return command.slice(0, step.start) + text + command.slice(step.start + step.text.length);
  });
  return commands.length ? commands : checks.map(({ command }) => command);
}

const depthOf = ({ folder }: ShellStep) => (folder === "." ? 0 : folder.split("/").length);

/**
 * Finds the one call of a known runner in a check. A script is expanded only if it is a single command, since a longer
 * one may need its package manager or make.
 */
function findRunnerCalls(check: Pick<Check, "command" | "expanded">) {
  const isPlain = parseSteps(check.expanded).length === 1 && !check.expanded.includes("$");
  const command = isPlain ? check.expanded : check.command;

  const calls = parseSteps(command).flatMap((step) =>
    TEST_RUNNERS.filter(({ pattern }) => pattern.test(step.text)).map((runner) => ({ command, runner, step })),
  );
  return calls.length === 1 ? calls : [];
}

/** The command's words as written, without the folders and patterns that would select other tests. */
function withoutTargets({ text, words }: ShellStep, files: TestFile[]): string[] {
  const written = text.match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\])+/g) ?? [];
  if (written.length !== words.length) return [text];

  const isTarget = (word: string, before: string) => {
    if (!word || (before === "go" && word === "test") || !TAKES_NO_VALUE.test(before)) return false;
    const pattern = posix.join(word.replace(/\.\.\.$/, ""), ".");
    return files.some(({ path }) => folderContains(pattern, path) || picomatch.isMatch(path, pattern));
  };
  return written.filter((_, index) => !index || !isTarget(words[index] ?? "", words[index - 1] ?? ""));
}
