import { z } from "zod";
import type { Check, TestResult } from "../../check.ts";
import type { Instrumentation, ToolRun } from "../../ecosystem.ts";
import { parseJsonAs } from "../../parsing/json.ts";
import { shortenFailure } from "../../parsing/messages.ts";
import { joinPath } from "../../parsing/shell.ts";

/** One invocation of a tool, as recorded by data/probes/preload.cjs. */
interface Recording {
  folder: string;
  words: string[];
  /** The tool's report or output. Undefined if it ended before writing any. */
  text: string | undefined;
  /** The report of a tool whose output is recorded too. */
  json: string | undefined;
}

const startSchema = z.object({ folder: z.string(), words: z.array(z.string()) });

/** A result that goald's reporter for Mocha or for Node's runner has written. */
export const recordedTestSchema = z.object({
  names: z.array(z.string()),
  file: z.string().nullable(),
  status: z.enum(["pass", "fail", "skip"]),
  message: z.string(),
});

export function toTestResult({ names, file, status, message }: z.output<typeof recordedTestSchema>): TestResult {
  return { name: names.join(" > "), file, status, ...(status === "fail" && { message: shortenFailure(message) }) };
}

/** Gives every Node process these options, which may name files in `$GOAL_PROBES`. */
export function withNodeOptions(check: Check, options: string): string[] {
  const lines = [`export GOAL_NODE_OPTIONS="$GOAL_NODE_OPTIONS ${options}" NODE_OPTIONS="$NODE_OPTIONS ${options}"`];

  // A script that sets NODE_OPTIONS would drop these options, so a wrapper around `node` adds them again.
  const useWrapper = 'export GOAL_NODE="$(command -v node)"; export PATH="$GOAL_PROBES/bin:$PATH"';
  return check.expanded.includes("NODE_OPTIONS=") ? [...lines, useWrapper] : lines;
}

/**
 * Records every invocation of a tool, however deeply it is nested in scripts and packages. Flags added to the check's
 * command would reach only the last step of one script.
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
    const started = parseJsonAs(startSchema, reports[`${tool}-${count}.start`]);
    const parts = ["out", "err"].flatMap((part) => reports[`${tool}-${count}.${part}`] ?? []);
    const text = parts.length ? parts.join("\n") : undefined;
    const json = reports[`${tool}-${count}.json`];
    if (started) recordings.push({ folder: joinPath(".", started.folder), words: started.words, text, json });
  }
  return recordings;
}

/**
 * A tool's output for each folder that it ran in. Without recordings, the check's output is split by pnpm's package
 * prefixes.
 */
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
