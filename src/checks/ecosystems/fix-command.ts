import { posix } from "node:path";
import type { Check } from "../check.ts";
import { isInside } from "./folders.ts";
import { inSubshell, quote, stepsUsing } from "./shell.ts";

interface Fixer {
  tool: RegExp;
  /** The check's flags to keep, which say how the project is set up: those with a value, and those without. */
  options: string[];
  switches: string[];
  /** What follows the program's name, given what followed it in the check. */
  action(words: string[]): string;
}

/** Runs a tool on some files as the check runs it: through the same launcher, in the same folder, with its config. */
export function fixCommand(fixer: Fixer, check: Check, files: string[]): string {
  const commands = stepsUsing(fixer.tool, check.expanded).flatMap(({ words, folder }) => {
    const own = files.filter((file) => isInside(folder, file)).map((file) => posix.relative(folder, file));
    const position = words.findIndex((word) => fixer.tool.test(word) && !/\s/.test(word));
    if (!own.length || position < 0) return [];

    const rest = words.slice(position + 1);
    const kept = rest.filter(
      (word, index) =>
        [...fixer.options, ...fixer.switches].includes(word.split("=")[0] ?? "") ||
        fixer.options.includes(rest[index - 1] ?? ""),
    );
    const launcher = words.slice(0, position + 1).map(quoteKeepingAssignment);
    const names = own.map((file) => (/^[-@]/.test(file) ? `./${file}` : file));
    return [inSubshell(folder, [...launcher, fixer.action(rest), ...[...kept, ...names].map(quote)].join(" "))];
  });
  return [...new Set(commands)].join("; ") || "true";
}

function quoteKeepingAssignment(word: string): string {
  const name = /^\w+=/.exec(word)?.[0] ?? "";
  return name + quote(word.slice(name.length));
}
