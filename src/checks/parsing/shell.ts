import { posix } from "node:path";

/** One simple command within a shell command. */
export interface ShellStep {
  /** The program and its arguments, unquoted. */
  words: string[];
  /** The step as written, up to any redirection. */
  text: string;
  start: number;
  /** The folder that the step runs in, relative to the project's root. */
  folder: string;
  /** The step follows `&&`. */
  needsPreviousSuccess: boolean;
}

const WORD = /(?:\$\([^()]*\)|"(?:\\.|[^"\\])*"|'[^']*'|\\.|[<>]&|&>|[^\s"';&|()\\])+/;
const SEPARATOR = /&&|\|\||[;&|()\n]/;
const TOKEN = new RegExp(`(?<word>${WORD.source})|${SEPARATOR.source}`, "gs");

/**
 * Splits a shell command into steps. It understands quotes, subshells and lists. `cd` only sets the folder of later
 * steps.
 */
export function parseSteps(command: string, startFolder = "."): ShellStep[] {
  const steps: ShellStep[] = [];
  const outerFolders: string[] = [];
  let folder = startFolder;
  let isGated = false;
  let pending: RegExpExecArray[] = [];

  for (const token of `${command}\n;`.matchAll(TOKEN)) {
    if (token.groups?.word) {
      pending.push(token);
      continue;
    }

    const redirection = pending.findIndex(([word]) => /^(\d?[<>]|&>)/.test(word));
    const own = redirection < 0 ? pending : pending.slice(0, redirection);
    const words = own.map(([word]) => unquote(word));
    const [first, last] = [own[0], own.at(-1)];
    pending = [];

    if (words[0] === "cd") {
      folder = joinPath(folder, words[1] ?? ".");
      continue;
    }
    if (first && last) {
      const text = command.slice(first.index, last.index + last[0].length);
      steps.push({ words, text, start: first.index, folder, needsPreviousSuccess: isGated });
    }

    if (token[0] === "(") outerFolders.push(folder);
    else if (token[0] === ")") folder = outerFolders.pop() ?? folder;
    else isGated = token[0] === "&&";
  }
  return steps;
}

export const findSteps = (tool: RegExp, command: string) => parseSteps(command).filter(({ text }) => tool.test(text));

/** Replaces each step for which `replace` returns a text. */
export async function replaceSteps(
  command: string,
  folder: string,
  replace: (step: ShellStep) => Promise<string | undefined>,
): Promise<string> {
  let result = command;
  for (const step of parseSteps(command, folder).reverse()) {
    const text = (await replace(step)) ?? step.text;
    result = result.slice(0, step.start) + text + result.slice(step.start + step.text.length);
  }
  return result;
}

/** Rewrites the text of each step that runs a tool. */
export const rewriteSteps = (command: string, tool: RegExp, rewrite: (text: string) => string) =>
  findSteps(tool, command).reduceRight(
    (result, { text, start }) => result.slice(0, start) + rewrite(text) + result.slice(start + text.length),
    command,
  );

/** Puts flags right after the program, in each step that starts it. */
export function withFlags(command: string, tool: RegExp, flags: string): string {
  const starts = new RegExp(`^(\\w+=\\S* +)*(\\S*python[\\d.]* -m |uv run |npx )?\\S*?${tool.source}`);
  return rewriteSteps(command, starts, (text) => text.replace(starts, (program) => `${program} ${flags}`));
}

/** Matches a program by its name or its path, and not a file or a script that is merely named after it. */
export const programPattern = (names: string) =>
  new RegExp(`(?<![\\w.:=@-])(?:${names})(?:\\.[cm]?js)?(?![\\w./:=@-])`);

export const shellQuote = (word: string) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

const unquote = (word: string) =>
  word.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/gs, (_, double, single, escaped) => double ?? single ?? escaped);

export const joinPath = (folder: string, path: string) =>
  posix.isAbsolute(path) ? path : posix.join(folder, path).replace(/(?<=.)\/$/, "");

export const inFolder = (folder: string, command: string) =>
  folder === "." ? command : `cd ${shellQuote(folder)} && ${command}`;

/** Like `inFolder`, but a change of folder does not affect the commands that follow. */
export const inSubshell = (folder: string, command: string) =>
  folder === "." && !/\bcd\s/.test(command) ? command : `(${inFolder(folder, command)})`;

/** The value of `--flag value` or `--flag=value`. */
export function flagValue(words: string[], ...names: string[]): string | undefined {
  for (const [index, word] of words.entries()) {
    if (names.includes(word)) return words[index + 1];
    if (names.some((name) => word.startsWith(`${name}=`))) return word.slice(word.indexOf("=") + 1);
  }
  return undefined;
}

/** Flags that make a tool wait for changes or rewrite files. */
const WATCH_OR_FIX_FLAG =
  /^(--(watch|watchAll|ui|fix|fix-only|write|apply|apply-unsafe|unsafe|update|updateSnapshot))(=true)?$/;
const WATCH_OR_FIX_WORDS: [tool: RegExp, word: RegExp][] = [
  [programPattern("(vue-)?tsc|tsgo|prettier|gofmt|goimports|mocha|ava|webpack|rollup"), /^-w$/],
  [programPattern("jest"), /^-u$/],
  [programPattern("vitest"), /^(-w|-u|watch|dev)$/],
  [programPattern("nodemon|tsc-watch"), /nodemon|tsc-watch/],
];

export const watchesOrRewrites = ({ text }: ShellStep, word: string) =>
  WATCH_OR_FIX_FLAG.test(word) || WATCH_OR_FIX_WORDS.some(([tool, flag]) => flag.test(word) && tool.test(text));

export const isUsableAsCheck = (command: string) =>
  parseSteps(command).every((step) => !step.words.some((word) => watchesOrRewrites(step, word)));
