import { NotFoundError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import type { Paths } from "../../base/paths.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { groupHunksToRead } from "../../state/queue/receipt.ts";
import type { Caller } from "../caller.ts";
import { explainLostChange, openGoalRepository } from "../results/change.ts";

export interface ChangedFile {
  path: string;
  /** The previous path, if the file was renamed. */
  from: string | null;
  /** Line counts. Null for a binary file. */
  added: number | null;
  removed: number | null;
}

export interface DiffLine {
  kind: "hunk" | "added" | "removed" | "same" | "note";
  text: string;
  /** The line's number in the old file and in the new one. */
  before?: number;
  after?: number;
  /** How many characters were cut from the end of the line. */
  cut?: number;
}

export interface DiffPage {
  lines: DiffLine[];
  total: number;
  /** Some lines of the patch end with CRLF and others with LF, so lines that look the same may differ. */
  mixedLineEnds: boolean;
}

const MAX_LINE_LENGTH = 2000;

/** The files of a goal's own change, and the lines added and removed in all of them. Those to read first come first. */
export async function summariseChange(paths: Paths, caller: Caller, goal: Goal) {
  const receipt = goal.result?.receipt;
  const toRead = new Set(
    receipt ? groupHunksToRead(receipt).flatMap(({ places }) => places.map(({ file }) => file)) : [],
  );
  const listed = await listChangedFiles(paths, caller, goal);
  const files = listed.toSorted((a, b) => Number(toRead.has(b.path)) - Number(toRead.has(a.path)));
  const sum = (name: "added" | "removed") => files.reduce((total, file) => total + (file[name] ?? 0), 0);
  return { files, total: files.length, added: sum("added"), removed: sum("removed") };
}

async function listChangedFiles(paths: Paths, caller: Caller, goal: Goal): Promise<ChangedFile[]> {
  if (!goal.result?.commit) return [];

  const repository = openGoalRepository(paths, caller, goal);
  const listed = await repository
    .diff(goal.spec.snapshot.commit, goal.result.commit, "--numstat", "-z")
    .catch(explainLostChange(repository, goal));
  const entries = String(listed).matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g);
  const count = (text?: string) => (text === "-" ? null : Number(text));
  return [...entries].map(([, added, removed, from = null, path = ""]) => ({
    path,
    from,
    added: count(added),
    removed: count(removed),
  }));
}

/** Returns one page of a file's patch, so that the dashboard can show a change of any size. */
export async function readDiffLines(
  paths: Paths,
  caller: Caller,
  goal: Goal,
  { path, from }: { path: string; from?: string },
  { offset, limit }: { offset: number; limit: number },
): Promise<DiffPage> {
  const commit = goal.result?.commit;
  const files = from ? [from, path] : [path];
  const repository = openGoalRepository(paths, caller, goal);
  const patch =
    commit &&
    (await repository.diffPaths(goal.spec.snapshot.commit, commit, files).catch(explainLostChange(repository, goal)));
  if (!patch)
    throw new NotFoundError(`Goal ${goal.id} did not change ${path}.`, [
      nextStep("To see what it changed", "diff", goal.id),
    ]);

  const lines: DiffLine[] = [];
  const endsInCr = new Set<boolean>();
  let total = 0;
  for (const line of parsePatchLines(withoutFolders(patch, path, files))) {
    if (line.before ?? line.after) endsInCr.add(line.text.endsWith("\r"));
    if (total++ < offset || lines.length === limit) continue;
    const cut = line.text.length - MAX_LINE_LENGTH;
    lines.push(cut > 0 ? { ...line, text: line.text.slice(0, MAX_LINE_LENGTH), cut } : line);
  }
  return { lines, total, mixedLineEnds: endsInCr.size > 1 };
}

/** Where a file becomes a folder or the reverse, git also takes the file's name for the files in that folder. */
const withoutFolders = (patch: string, path: string, names: string[]) =>
  patch
    .split(/(?<=\n)(?=diff --git )/)
    .filter((section) => {
      const [header = ""] = section.split("\n", 1);
      return header.endsWith(` b/${path}`) || !names.some((name) => header.includes(` b/${name}/`));
    })
    .join("")
    .replace(/\n$/, "");

function* parsePatchLines(patch: string): Generator<DiffLine> {
  let [before, after, isInHunk] = [0, 0, false];

  for (const line of patch.split("\n")) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const text = line.slice(1);
    if (line.startsWith("diff ")) isInHunk = false;

    if (hunk) {
      [before, after, isInHunk] = [Number(hunk[1]), Number(hunk[2]), true];
      yield { kind: "hunk", text: line };
    } else if (!isInHunk) {
      if (!/^(diff|index|---|\+\+\+) /.test(line)) yield { kind: "note", text: line };
    } else if (line.startsWith("+")) yield { kind: "added", text, after: after++ };
    else if (line.startsWith("-")) yield { kind: "removed", text, before: before++ };
    else if (line.startsWith("\\")) yield { kind: "note", text: text.trim() };
    else yield { kind: "same", text, before: before++, after: after++ };
  }
}
