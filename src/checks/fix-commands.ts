import { posix } from "node:path";
import type { Check } from "./check.ts";
import { folderContains } from "./folders.ts";
import { findSteps, inSubshell, type ShellStep, shellQuote } from "./parsing/shell.ts";

interface FixMode {
  tool: RegExp;
  /** The flags to copy from the check's command. `options` take a value, and `switches` do not. */
  options: string[];
  switches: string[];
  /** The arguments that make the tool fix files, given the arguments that it has in the check. */
  action(words: string[]): string;
}

/** Builds a reader's `fixCommands`. They run the tool as the check does: with the same launcher, folder and config. */
export function createFixCommands(mode: FixMode) {
  return (check: Check, files: string[]): string[] => {
    const commands = findSteps(mode.tool, check.expanded).flatMap((step) => buildFixCommand(mode, step, files) ?? []);
    return [...new Set(commands)];
  };
}

function buildFixCommand(mode: FixMode, { words, folder }: ShellStep, files: string[]): string | undefined {
  const filesInFolder = files
    .filter((file) => folderContains(folder, file))
    .map((file) => posix.relative(folder, file));
  const position = words.findIndex((word) => mode.tool.test(word) && !/\s/.test(word));
  if (!filesInFolder.length || position < 0) return undefined;

  const launcher = words.slice(0, position + 1).map(quoteKeepingAssignment);
  const rest = words.slice(position + 1);
  const flags = [...mode.options, ...mode.switches];
  const kept = rest.filter(
    (word, index) => flags.includes(word.split("=")[0] ?? "") || mode.options.includes(rest[index - 1] ?? ""),
  );
  const names = filesInFolder.map((file) => (/^[-@]/.test(file) ? `./${file}` : file));

  return inSubshell(
    folder,
    [...launcher, mode.action(rest), ...kept.map(shellQuote), ...names.map(shellQuote)].join(" "),
  );
}

function quoteKeepingAssignment(word: string): string {
  const name = /^\w+=/.exec(word)?.[0] ?? "";
  return name + shellQuote(word.slice(name.length));
}
