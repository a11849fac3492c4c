// Rewrites a test command so that it runs only some test files.
import { posix } from "node:path";
import picomatch from "picomatch";
import type { Check } from "./check.ts";
import type { TestFile } from "./ecosystem.ts";
import { ECOSYSTEMS } from "./ecosystems/index.ts";
import { folderContains } from "./folders.ts";
import { inFolder, parseSteps, type ShellStep, shellQuote } from "./parsing/shell.ts";

/** A quicker check gains too little from running fewer tests. */
export const MIN_NARROWED_MS = 800;

const TEST_RUNNERS = ECOSYSTEMS.flatMap(({ testRunners }) => testRunners ?? []);

const TAKES_NO_VALUE = /^([^-].*|.*=.*|-[qvxs]+|--(test|run|ci|coverage|verbose)|-race|-short|-cover)$/;
const FOLDER_OR_GLOB = /^[^-][^=]*(\/$|\/\*)/;
const TAKES_A_PATH =
  /^(-[a-zA-Z]|cd|--[\w.-]*(root|dir|config|path|ignore|include|exclude|require|import|cov|project)[\w.-]*)$/i;

const selectByPath = (files: TestFile[]) => files.map(({ path }) => path);

/**
 * A check that runs only these files, and leaves out other steps of a script, such as a linter. A step that the tests
 * need is left out too, so the caller must verify the outcome. Undefined if the runner is unknown.
 */
export function narrowCheck(check: Check, files: TestFile[]): Check | undefined {
  const calls = parseSteps(check.expanded)
    .filter((step) => TEST_RUNNERS.some(({ pattern }) => pattern.test(step.text)))
    .map(({ folder, text }) => inFolder(folder, text))
    .map((command) => ({ command, expanded: command }));
  const [command, ...more] = narrowToFiles(calls, files);
  return command && !more.length && command !== check.expanded ? { ...check, command, expanded: command } : undefined;
}

/**
 * Rewrites the test commands to run only these files. If no known runner is found, the commands are returned as they
 * are.
 */
export function narrowToFiles(checks: Pick<Check, "command" | "expanded">[], files: TestFile[]): string[] {
  const calls = checks.flatMap(findRunnerCalls).sort((a, b) => depthOf(b.step) - depthOf(a.step));
  const callFor = ({ path, only }: TestFile) =>
    calls.find(({ runner, step }) => (only || runner.accepts.test(path)) && folderContains(step.folder, path));

  const commands = calls.flatMap((call) => {
    const { command, runner, step } = call;
    const own = files
      .filter((file) => callFor(file) === call)
      .map((file) => ({ ...file, path: posix.relative(step.folder, file.path).replace(/^-/, "./-") }));
    if (!own.length) return [];

    const text = [...withoutTargets(step, own), ...(runner.select ?? selectByPath)(own).map(shellQuote)].join(" ");
    return command.slice(0, step.start) + text + command.slice(step.start + step.text.length);
  });
  return commands.length ? commands : checks.map(({ command }) => command);
}

/** Whether the check's runner is known, and can be given this file. */
export const isRunnableTest = ({ expanded }: Check, path: string) =>
  TEST_RUNNERS.some(({ pattern, accepts }) => accepts.test(path) && pattern.test(expanded));

export const canNarrow = ({ expanded }: Check) => TEST_RUNNERS.some(({ pattern }) => pattern.test(expanded));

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
    if (!word || (before === "go" && word === "test")) return false;
    if (FOLDER_OR_GLOB.test(word) && !TAKES_A_PATH.test(before)) return true;
    const pattern = posix.join(word.replace(/\.\.\.$/, ""), ".");
    const selects = ({ path }: TestFile) => folderContains(pattern, path) || picomatch.isMatch(path, pattern);
    return TAKES_NO_VALUE.test(before) && files.some(selects);
  };
  return written.filter((_, index) => !index || !isTarget(words[index] ?? "", words[index - 1] ?? ""));
}
