import type { Finding } from "../check.ts";
import type { ToolRun } from "../ecosystem.ts";
import { createPathResolver } from "../folders.ts";

/** Makes findings from matches with the groups `file`, `line`, `code` and `message`. Only `file` is required. */
export function toFindings(
  matches: Iterable<RegExpMatchArray>,
  run: ToolRun,
  tool: RegExp,
  defaults: { code?: string; message?: string } = {},
): Finding[] {
  const resolvePath = createPathResolver(run, tool);
  return [...matches].map(({ groups = {} }) => {
    const { file = "", line, code = defaults.code ?? "", message = defaults.message ?? "" } = groups;
    return { file: resolvePath(file), line: line ? Number(line) : null, code, message };
  });
}

export const withoutRepeats = (matches: Iterable<RegExpMatchArray>) =>
  new Map([...matches].map((match) => [match[0], match])).values();
