import { createRequire } from "node:module";
import { join } from "node:path";
import type TypeScript from "typescript";

export type Compiler = typeof TypeScript;

/**
 * Loads the project's own compiler, which reports the same errors as its check. Falls back to goald's if the project
 * has none, or has TypeScript 7, which has no language service API.
 */
export function loadCompiler(folder: string, fallback: string): Compiler {
  const load = createRequire(join(folder, "tsconfig.json"));

  try {
    const own = load("typescript");
    if (typeof own.createLanguageService === "function") return own;
  } catch {
    // Not installed, or not loadable with require.
  }

  return load(fallback);
}
