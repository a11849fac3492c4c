import { resolve } from "node:path";
import { parseSteps } from "../../../../checks/parsing/shell.ts";

/** One run of the compiler within a check's command. */
export interface CompilerInvocation {
  folder: string;
  /** The config files or folders that it names. */
  projects: string[];
  /** Everything else on its command line. */
  flags: string[];
}

const COMPILER = /(^|\/)(tsc|tsgo|vue-tsc)(\.js)?$/;

export function findInvocations(command: string, root: string): CompilerInvocation[] {
  return parseSteps(command).flatMap(({ words, folder }) => {
    const compiler = words.findIndex((word) => COMPILER.test(word));
    const given = words.slice(compiler + 1).filter((word) => word !== "--");
    return compiler < 0 ? [] : parseInvocation(resolve(root, folder), given);
  });
}

function parseInvocation(folder: string, words: string[]): CompilerInvocation {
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
