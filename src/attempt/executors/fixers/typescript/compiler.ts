import { createRequire } from "node:module";
import { join } from "node:path";
import type TypeScript from "typescript";

export type Compiler = typeof TypeScript;

/** The project's own compiler sees what its check saw. TypeScript 7 has no language service to lend, though. */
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
