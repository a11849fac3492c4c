import { z } from "zod";
import type { Check } from "../../check.ts";
import type { Instrumentation, ToolRun } from "../../ecosystem.ts";
import { parseJson } from "../../parsing/json.ts";
import { joinPath } from "../../parsing/shell.ts";

/** One start of a tool, as data/probes/preload.cjs recorded it. */
export interface Recording {
  folder: string;
  words: string[];
  /** Its report or its output. Undefined if it never got as far as writing one. */
  text: string | undefined;
}

const startSchema = z.object({ folder: z.string(), words: z.array(z.string()) });

/** Gives every Node process these options, which may name files in `$GOAL_PROBES`. */
export function withNodeOptions(check: Check, options: string): string[] {
  const lines = [`export GOAL_NODE_OPTIONS="$GOAL_NODE_OPTIONS ${options}" NODE_OPTIONS="$NODE_OPTIONS ${options}"`];

  // A script that sets NODE_OPTIONS drops them, so a stand-in for `node` puts them back.
  const useWrapper = 'export GOAL_NODE="$(command -v node)"; export PATH="$GOAL_PROBES/bin:$PATH"';
  return check.expanded.includes("NODE_OPTIONS=") ? [...lines, useWrapper] : lines;
}

/**
 * Has a tool recorded however deep in scripts and packages it is started. Flags on the check's own command would
 * reach only the last step of one script.
 */
export const instrumentWithProbe =
  (tool: string) =>
  (check: Check): Instrumentation => ({
    before: withNodeOptions(check, '--require \\"$GOAL_PROBES/preload.cjs\\"'),
    env: { [`GOAL_PROBE_${tool.toUpperCase()}`]: "1" },
  });

export function readRecordings(tool: string, { reports }: ToolRun): Recording[] {
  const recordings: Recording[] = [];
  for (let count = 1; `${tool}-${count}.start` in reports; count++) {
    const started = parseJson(startSchema, reports[`${tool}-${count}.start`]);
    const parts = ["out", "err"].flatMap((part) => reports[`${tool}-${count}.${part}`] ?? []);
    const text = parts.length ? parts.join("\n") : undefined;
    if (started) recordings.push({ folder: joinPath(".", started.folder), words: started.words, text });
  }
  return recordings;
}

/** What a tool printed: as recorded, or else the check's output, sorted by the package that pnpm says it is from. */
export function readToolOutputs(tool: string, run: ToolRun): { folder?: string; text: string }[] {
  const recordings = readRecordings(tool, run);
  if (recordings.length) return recordings.map(({ folder, text = "" }) => ({ folder, text }));

  const paths = new Set(run.paths);
  const byFolder = new Map<string | undefined, string>();
  for (const line of run.output.split("\n")) {
    const [, folder, rest] = /^(\S+) [\w:-]+: ?(.*)$/.exec(line) ?? [];
    const key = folder && paths.has(joinPath(folder, "package.json")) ? folder : undefined;
    byFolder.set(key, `${byFolder.get(key) ?? ""}${key ? rest : line}\n`);
  }
  return [...byFolder].map(([folder, text]) => ({ folder, text }));
}
