// Puts parts of the project's files into a message, so that the model need not spend a step on reading them.
import { readFileSync } from "node:fs";
import { authorise } from "../../../agent/policy/authorise.ts";
import { recordRead } from "../../../agent/tools/partial-reads.ts";
import { decodeFile } from "../../../agent/tools/project-file.ts";
import type { Permissions } from "../../../base/config/settings.ts";
import { groupBy } from "../../../base/group-by.ts";
import { truncateEnd, truncateMiddle } from "../../../base/text.ts";
import { formatCount } from "../../../base/units.ts";
import { describeFinding, type Finding } from "../../../checks/check.ts";
import { tryLstat } from "../../../workspace/locate.ts";
import { isSecretOrEncrypted } from "../../../workspace/snapshot/secret-files.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import type { AttemptPorts } from "../../ports.ts";
import type { AttemptSpec } from "../../spec.ts";

const MAX_FILE_BYTES = 2_000_000;
const MAX_LINE_LENGTH = 300;
const MAX_FINDING_LENGTH = 2000;
const MAX_OTHER_FILES = 30;
const CONTEXT_LINES = 5;
/** A file this short is shown whole. */
const SHORT_FILE_LINES = 60;
const WHOLE_FILE_SHARE = 0.3;

interface Source {
  /** With secrets masked. */
  lines: string[];
  /** Notes that the model has seen these lines, so that it cannot write them back as the whole file. */
  markShown(lines: string[]): void;
}

/** Undefined if the file is not text, or may not be shown. */
export type ReadSource = (path: string) => Source | undefined;

/** Whether `read_file` could read this file without approval. */
export function mayRead({ config }: Pick<Workspace, "config">, permissions: Permissions, path: string): boolean {
  const action = { tool: "read_file", risk: "read_only" as const, targets: [{ text: path }] };
  return !isSecretOrEncrypted(config, path) && authorise(action, permissions).verdict === "allow";
}

export const createSourceReader =
  (
    { hasReadHooks }: Pick<AttemptSpec, "hasReadHooks">,
    { gate, redact }: Pick<AttemptPorts, "gate" | "redact">,
    workspace: Workspace,
  ): ReadSource =>
  (path) => {
    const location = hasReadHooks ? null : workspace.locate(path);
    const stats = location && tryLstat(location.file);
    if (!location || !stats?.isFile() || stats.size > MAX_FILE_BYTES) return undefined;

    const file = mayRead(workspace, gate.permissions, location.path) && decodeFile(readFileSync(location.file));
    if (!file) return undefined;
    const split = (text: string) => text.replace(/\r?\n$/, "").split(/\r?\n/);
    return {
      lines: split(redact(file.text)),
      markShown: (shown) => recordRead(workspace, location.path, split(file.text), shown),
    };
  };

/** Lists findings file by file, each file's with the source around them, in about `maxLength` characters. */
export function formatWithSource(findings: Finding[], readSource: ReadSource, maxLength: number): string {
  const sections: string[] = [];
  const left: string[] = [];
  let room = maxLength;

  for (const [file, own] of groupBy(findings, (finding) => finding.file ?? "")) {
    const source = room > 0 && own.some(({ line }) => line) ? readSource(file) : undefined;
    const lines = source?.lines ?? [];
    let shown = room > 0 ? own : [];
    let text = formatFile(shown, lines, room);
    while (text.length > room && shown.length > 1) {
      shown = shown.slice(0, Math.floor(shown.length * 0.7));
      text = formatFile(shown, lines, room);
    }
    if (text) sections.push(text);
    source?.markShown(text.split("\n"));
    room = shown.length < own.length ? 0 : room - text.length;
    if (shown.length < own.length) left.push(`- ${own.length - shown.length} more${file && ` in ${file}`}`);
  }
  const others = left.length - MAX_OTHER_FILES;
  return [
    ...sections,
    ...left.slice(0, MAX_OTHER_FILES),
    ...(others > 0 ? [`- more in ${formatCount(others, "other file")}`] : []),
  ].join("\n");
}

function formatFile(findings: Finding[], lines: string[], room: number): string {
  const reach = lines.length <= SHORT_FILE_LINES ? SHORT_FILE_LINES : CONTEXT_LINES;
  const ranges: { first: number; last: number }[] = [];
  for (const line of findings.flatMap((each) => each.line ?? []).sort((a, b) => a - b)) {
    const [first, last] = [Math.max(1, line - reach), Math.min(lines.length, line + reach)];
    const previous = ranges.at(-1);
    if (previous && first <= previous.last + CONTEXT_LINES) previous.last = last;
    else if (first <= last) ranges.push({ first, last });
  }

  // A model that sees much of a file usually goes on to read the rest.
  const covered = ranges.reduce((sum, { first, last }) => sum + last - first + 1, 0);
  if (covered > lines.length * WHOLE_FILE_SHARE && lines.join("").length < room * 0.7)
    ranges.splice(0, ranges.length, { first: 1, last: lines.length });

  // The lines are not numbered, because models copy the numbers into their edits.
  const excerpts = ranges.map(({ first, last }) => {
    const text = lines.slice(first - 1, last).map((line) => truncateEnd(line, MAX_LINE_LENGTH));
    return `Lines ${first} to ${last} of ${lines.length}:\n\`\`\`\n${text.join("\n")}\n\`\`\``;
  });
  return [
    ...findings.map((each) => `- ${truncateMiddle(describeFinding(each), MAX_FINDING_LENGTH)}`),
    ...excerpts,
  ].join("\n");
}
