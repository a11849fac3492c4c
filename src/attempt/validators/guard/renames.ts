import { posix } from "node:path";
import { isTestFile } from "../../../checks/file-kinds.ts";
import type { FileChange } from "./guard-input.ts";

/** The identifiers that a change removes from the code under test, and those that it adds. */
export interface Renames {
  lost: Set<string>;
  gained: Set<string>;
}

const NAME = /[\p{L}_$][\p{L}\d_$]*/gu;
export const extractNames = (text: string): string[] => text.match(NAME) ?? [];

export function compareNames(before: string[], after: string[]): Renames {
  const [old, now] = [new Set(before), new Set(after)];
  return {
    lost: new Set(before.filter((name) => !now.has(name))),
    gained: new Set(after.filter((name) => !old.has(name))),
  };
}

export function findRenames(changes: FileChange[]): Renames {
  const code = changes.filter(({ path, oldPath }) => !isTestFile(path) && !isTestFile(oldPath));
  const namesOf = (path: string, text: string | null) =>
    text === null ? [] : extractNames(`${posix.parse(path).name} ${text}`);
  return compareNames(
    code.flatMap(({ oldPath, before }) => namesOf(oldPath, before)),
    code.flatMap(({ path, after }) => namesOf(path, after)),
  );
}

/** Blanks out these identifiers, so that code compares equal before and after a rename. Strings are left unchanged. */
export const withoutNames = (code: string, names: Set<string>) =>
  code.replace(new RegExp(`"[^"\\n]*"|'[^'\\n]*'|${NAME.source}`, "gu"), (word) => (names.has(word) ? "\0" : word));
