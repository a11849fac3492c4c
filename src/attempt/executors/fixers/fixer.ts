import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile, packageFolder } from "../../../base/package-files.ts";
import { truncateEnd } from "../../../base/text.ts";
import type { Check, Finding } from "../../../checks/check.ts";
import { findReaders } from "../../../checks/ecosystems/index.ts";
import type { RunOptions } from "../../../workspace/command.ts";
import type { ProcessResult } from "../../../workspace/sandbox/process.ts";
import type { Workspace } from "../../../workspace/workspace.ts";

/** One run of a tool that repairs findings without a model. */
interface Fixer {
  name: string;
  /** The exit codes of a normal run. Any other means that the fixer crashed. */
  exitCodes: number[];
  run(workspace: Workspace, options: RunOptions): Promise<ProcessResult>;
}

// More files would not fit on one command line. The model fixes the rest.
const MAX_FILES = 1000;

export function findFixers(check: Check, findings: Finding[]): Fixer[] {
  const files = [...new Set(findings.flatMap(({ file }) => file ?? []))].slice(0, MAX_FILES);
  if (!files.length) return [];

  const commands = findReaders(check.expanded).flatMap((reader) => reader.fixCommands?.(check, files) ?? []);
  const linters = commands.map((command) => createLintFixer(check, command));
  const typeErrors = findings.filter(({ code }) => /^TS\d+$/.test(code));
  return typeErrors.length ? [createTypeFixer(check, typeErrors), ...linters] : linters;
}

const createLintFixer = (check: Check, command: string): Fixer => ({
  name: `the fixer for \`${check.command}\``,
  // Linters exit with 1 when findings are left.
  exitCodes: [0, 1],
  run: (workspace, options) => workspace.run(command, options),
});

const createTypeFixer = (check: Check, findings: Finding[]): Fixer => ({
  name: "the TypeScript fixer",
  exitCodes: [0],

  run(workspace, options) {
    const input = join(workspace.folder, "findings.json");
    writeFileSync(input, JSON.stringify({ findings, command: check.expanded }));

    const lend = {
      NODE: process.execPath,
      FIXER: packageFile("dist/fix-types.cjs"),
      TYPESCRIPT: packageFolder("typescript"),
      FINDINGS: input,
    };
    // Prefer Node's original path to the mounted copy. Some builds, such as conda's, load libraries relative to it.
    const command = '[ -x "$1" ] && NODE="$1"; "$NODE" "$FIXER" "$TYPESCRIPT" "$FINDINGS"';
    return workspace.run(command, { ...options, readOnlyPaths: lend, args: [process.execPath] });
  },
});

/** Describes how a fixer crashed. Undefined if it ran normally. */
export function describeCrash(
  { name, exitCodes }: Fixer,
  { exitCode, timedOut, output }: ProcessResult,
): string | undefined {
  if (timedOut) return `${name} ran out of time`;
  if (exitCode !== null && exitCodes.includes(exitCode)) return undefined;

  const lines = output.trim().split("\n");
  const cause = lines.find((line) => /^(FATAL )?\w*error\b.*:/i.test(line)) ?? lines.at(-1);
  const how = exitCode === null ? "was killed" : `crashed with exit code ${exitCode}`;
  return cause ? `${name} ${how}: ${truncateEnd(cause, 300)}` : `${name} ${how}`;
}
