import { resolve } from "node:path";

/** One run of the compiler within a check's command. */
export interface Invocation {
  folder: string;
  /** The config files or folders that it names. */
  projects: string[];
  /** Everything else on its command line. */
  flags: string[];
}

const WORD_OR_SEPARATOR = /(?:"[^"]*"|'[^']*'|[^\s"';&|()])+|[;&|()\n]/g;
const COMPILER = /(^|\/)(tsc|tsgo|vue-tsc)(\.js)?$/;

/** Reads as much shell as check commands tend to use: quotes, `cd`, and several commands in a row. */
export function invocationsIn(command: string, root: string): Invocation[] {
  const invocations: Invocation[] = [];
  let folder = root;

  for (const words of simpleCommands(command)) {
    if (words[0] === "cd" && words[1]) folder = resolve(folder, words[1]);

    const compiler = words.findIndex((word) => COMPILER.test(word));
    if (compiler >= 0) invocations.push(invocation(folder, words.slice(compiler + 1)));
  }

  return invocations;
}

function simpleCommands(command: string): string[][] {
  const commands: string[][] = [[]];

  for (const [word] of command.matchAll(WORD_OR_SEPARATOR)) {
    if (/^[;&|()\n]$/.test(word) || /^\d?>/.test(word)) commands.push([]);
    else if (word !== "--") commands.at(-1)?.push(word.replaceAll(/["']/g, ""));
  }

  return commands;
}

function invocation(folder: string, words: string[]): Invocation {
  const builds = words.includes("-b") || words.includes("--build");
  const projects: string[] = [];
  const flags: string[] = [];

  for (const [index, word] of words.entries()) {
    if (/^(-p|--project|-b|--build)$/.test(word)) continue;

    const isProject = builds ? !/^(-.*|true|false)$/.test(word) : /^(-p|--project)$/.test(words[index - 1] ?? "");
    if (isProject) projects.push(resolve(folder, word));
    else flags.push(word);
  }

  return { folder, projects, flags };
}
