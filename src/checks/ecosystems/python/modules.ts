import type { ToolRun } from "../../ecosystem.ts";
import { createPathResolver } from "../../folders.ts";

/** Returns a function that splits the parts of a name such as `tests.test_sum.Sum` into a file and the names in it. */
export function createModuleLocator(run: ToolRun, tool: RegExp) {
  const resolvePath = createPathResolver(run, tool);
  const known = new Set(run.paths);
  const files = new Map<string, string>();
  return (parts: string[]): { file: string | null; names: string[] } => {
    for (let count = parts.length; count > 0; count--) {
      const path = `${parts.slice(0, count).join("/")}.py`;
      const file = files.get(path) ?? resolvePath(path);
      files.set(path, file);
      if (known.has(file)) return { file, names: parts.slice(count) };
    }
    return { file: null, names: parts };
  };
}
