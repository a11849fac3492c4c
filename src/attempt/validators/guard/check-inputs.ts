import { posix } from "node:path";
import type { Check } from "../../../checks/check.ts";
import type { ProjectFiles } from "../../../checks/ecosystem.ts";
import { ECOSYSTEMS } from "../../../checks/ecosystems/index.ts";
import { isCodeFile, isSettingsFile, isTestFile } from "../../../checks/file-kinds.ts";
import { findMentionedPaths } from "../../../checks/mentioned-paths.ts";
import { joinPath, parseSteps, type ShellStep } from "../../../checks/parsing/shell.ts";

/** The files and words that the checks depend on, in the starting tree. Changing one of them changes a check. */
export interface CheckInputs {
  /** Every word of the checks' commands and of the scripts that they call. */
  words: Set<string>;
  /** Files that are certainly part of a check: scripts, settings and expected output. */
  files: Set<string>;
  /** Scripts that may be either part of a check or the code that it tests. */
  scripts: Map<string, { isCheckCommand: boolean }>;
  /** Files that a check runs or compares, but that may be what the goal is meant to change. */
  subjects: Set<string>;
}

type Project = Pick<ProjectFiles, "paths" | "read">;

const INTERPRETER = /^((ba|z|da)?sh|source|\.|node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|go)$/;
const LAUNCHER = /^(\w+=.*|!|env|exec|time|npx|uv|run|cross-env|if|then|do|else)$/s;
const SETTINGS_FLAG =
  /^(-c|-p|-f|-r|--(config(-file|-path)?|project|rcfile|import|require|loader|ignore-path|env-file))$/;
const CHECKER = /(^|[/._-])((type)?checks?|tests?|unit|verify|validate|lint|ci|smoke|assert|accept\w*|grade)[/._-]/i;
const SCRIPT = /(^|[/._-])(scripts|tools|hack)[/._-]|\.(ba)?sh$/i;
const EXPECTED = /expect|golden|want|baseline|snapshot|reference|correct/i;
const BENCHMARK = /(?<!work)bench/i;
/** These make the number themselves, so what ran before them is what they measure. */
const MEASURES = /(^|[\s/])(time|wc|du|stat|ls|size|grep -\w*c\w*)(\s|$)/;
const MAKEFILE = /(^|\/)((GNU)?[mM]akefile|[\w.-]+\.mk|[jJ]ustfile|Taskfile\.ya?ml)$/;

/**
 * `isCheckCommand` means that the step's exit code decides the check. It is false if the step's output is piped or
 * saved.
 */
type CheckStep = ShellStep & { isCheckCommand?: boolean };

const parseCheckSteps = (command: string, folder?: string): CheckStep[] =>
  parseSteps(command, folder).map((step) => ({
    ...step,
    isCheckCommand: !/^\s*(\|(?!\|)|>(?!\s*\/dev\/null))/.test(command.slice(step.start + step.text.length)),
  }));

/** `measuring` is the command that prints the goal's number, if it has one. */
export async function findCheckInputs(
  checks: Pick<Check, "command" | "expanded">[],
  project: Project,
  measuring?: Pick<Check, "command" | "expanded">,
): Promise<CheckInputs> {
  const inputs: CheckInputs = { words: new Set(), files: new Set(), scripts: new Map(), subjects: new Set() };
  const known = new Set(project.paths);
  const scripts = (await Promise.all(ECOSYSTEMS.map(({ guard }) => guard?.listScripts?.(project) ?? []))).flat();
  const pending: CheckStep[] = [...checks, ...(measuring ? [measuring] : [])].flatMap(({ command, expanded }) => [
    ...parseCheckSteps(command),
    ...parseCheckSteps(expanded),
  ]);

  for (let step = pending.pop(); step; step = pending.pop()) {
    for (const word of step.words) inputs.words.add(word);
    for (const [, inner = ""] of step.text.matchAll(/\$\(([^()]*)\)/g)) pending.push(...parseSteps(inner, step.folder));

    for (const script of scripts.filter(({ isCalledBy }) => isCalledBy(step.words))) {
      scripts.splice(scripts.indexOf(script), 1);
      pending.push(...parseCheckSteps(script.body, script.folder));
    }

    const { own, uncertain } = classifyStepFiles(step, known);
    const run = uncertain.filter((file) => SCRIPT.test(file));
    const unread = [...own, ...run].filter((file) => !inputs.files.has(file) && !inputs.scripts.has(file));
    for (const file of own) inputs.files.add(file);
    for (const file of uncertain) inputs.subjects.add(file);
    for (const file of run)
      inputs.scripts.set(file, {
        isCheckCommand: Boolean(step.isCheckCommand || inputs.scripts.get(file)?.isCheckCommand),
      });

    for (const file of unread) {
      const text = (await project.read(file)) ?? "";
      if (/\.(ba)?sh$/.test(file) || /^#!.*sh\b/.test(text))
        pending.push(...parseSteps(text.replace(/^\s*#.*/gm, ""), step.folder));
    }
  }

  if (measuring) await addMeasuringFiles(inputs, measuring.expanded, project, known);

  const runsTasks = ["make", "just", "task"].some((runner) => inputs.words.has(runner));
  for (const path of project.paths) if (runsTasks && MAKEFILE.test(path)) inputs.files.add(path);
  await followSettings(inputs.files, project, known);
  return inputs;
}

/**
 * Adds the files that decide a goal's number: the last script that the command runs, unless a tool such as `wc` measures
 * that script, and all benchmarks. Data that the script names may be its workload or the thing to improve.
 */
async function addMeasuringFiles(inputs: CheckInputs, command: string, project: Project, known: Set<string>) {
  const listRun = (step: ShellStep) => Object.values(classifyStepFiles(step, known)).flat();
  const last = parseSteps(command).findLast((step) => MEASURES.test(step.text) || listRun(step).length > 0);
  const scripts = last && !MEASURES.test(last.text) ? listRun(last) : [];
  for (const path of [...scripts, ...project.paths.filter((each) => BENCHMARK.test(each))]) inputs.files.add(path);

  const text = (await Promise.all(scripts.map((path) => project.read(path)))).join("\n");
  for (const path of findMentionedPaths(text, project.paths)) if (!isCodeFile(path)) inputs.subjects.add(path);
}

/**
 * Finds the files that a step runs or is configured by. A file that it only reads, as in `grep x notes.txt`, is left
 * out.
 */
function classifyStepFiles(
  { words: all, folder }: ShellStep,
  known: Set<string>,
): { own: string[]; uncertain: string[] } {
  const words = all
    .slice(all.findIndex((word) => !LAUNCHER.test(word)))
    .flatMap((word) => (word.startsWith("--") ? word.split("=") : word));
  const [program = "", ...rest] = words;
  const existing = (names: string[]) =>
    names
      .map((name) => joinPath(folder, name.replace(/^\$(\(.*\)|\{?\w+\}?)\//, "")))
      .filter((path) => known.has(path));

  if (/^(diff|cmp|comm)$/.test(program)) {
    const compared = existing(rest);
    const expected = compared.filter((path) => EXPECTED.test(path));
    if (expected.length) return { own: expected, uncertain: [] };
    return compared.length === 1 ? { own: compared, uncertain: [] } : { own: [], uncertain: compared };
  }
  if (program === "cat") return { own: existing(rest).filter((path) => EXPECTED.test(path)), uncertain: [] };
  if (/^(test|\[\[?|[ef]?grep|rg|wc|head|tail|ls|rm|cp|mv|jq|stat)$/.test(program)) return { own: [], uncertain: [] };

  // `sh -n` and `node --check` only read the script.
  const isInterpreter =
    INTERPRETER.test(posix.basename(program)) && !rest.some((word) => /^(-n|-m|--check)$/.test(word));
  const settings = existing(rest.filter((_, index) => SETTINGS_FLAG.test(rest[index - 1] ?? "")));
  const operands = existing(rest).filter((path) => !settings.includes(path));
  const run = isInterpreter ? operands.slice(0, 1) : existing([program]);

  const isChecker = (path: string) =>
    CHECKER.test(path) || CHECKER.test(`${path}.`) || isTestFile(path) || EXPECTED.test(path);
  return { own: [...settings, ...run.filter(isChecker)], uncertain: run.filter((path) => !isChecker(path)) };
}

const REFERENCE =
  /(?:extends|setup\w*|preset|environment)["']?\s*:\s*(\[[^\]]*\]|["'][^"']*["'])|(?:from|require\(|import\(?)\s*(["']\.[^"']*["'])/gi;

const findReferences = (text: string) =>
  [...text.matchAll(REFERENCE)].flatMap(([, listed, imported]) => (listed ?? imported)?.match(/[^"'[\],\s]+/g) ?? []);

/** Adds the files that settings files extend, import or name as setup files. */
async function followSettings(files: Set<string>, { paths, read }: Project, known: Set<string>): Promise<void> {
  const isFollowed = (path: string) => /\.(jsonc?|[cm]?[jt]s)$/.test(path) && !/__mocks__|\.setup\./.test(path);
  const reachedJson = [...files].filter((path) => /\.jsonc?$/.test(path));
  const settings = new Set([...paths.filter(isSettingsFile), ...reachedJson].filter(isFollowed));

  for (const file of settings) {
    for (const name of findReferences((await read(file)) ?? "")) {
      const base = joinPath(posix.dirname(file), name.replace("<rootDir>/", ""));
      const target = ["", ".json", ".js", ".ts"].map((ending) => base + ending).find((path) => known.has(path));
      if (!target || posix.basename(target) === "package.json") continue;

      files.add(target);
      if (target.endsWith(".json")) settings.add(target);
    }
  }
}
