import { formatCount } from "../../../base/units.ts";
import { isMet } from "../../../checks/check.ts";
import { isSourceFile } from "../../../checks/file-kinds.ts";
import { collectUserText } from "../../../state/queue/goal.ts";
import { isModelExecutor } from "../../executors/executor.ts";
import type { AttemptPorts } from "../../ports.ts";
import type { Candidate, Validator } from "../validator.ts";
import { isEditAllowed } from "./allow-edit.ts";
import { asksToRemoveCode, asksToReplace, asksToShorten } from "./goal-intent.ts";
import { type DiffLine, diffFiles, type FileDiff, findNewLines, type Hunk } from "./hunks.ts";
import { readFileChanges } from "./read-changes.ts";

const MIN_LOST_LINES = 30;
/** Applies when the block is most of its file. */
const MIN_LOST_LINES_OF_SHORT_FILE = 10;
/** Of the file. A smaller block counts only at the file's end, where a copy that broke off leaves its gap. */
const MIN_LOST_SHARE = 1 / 4;
/** A change that writes this much, as a share of what it deletes, rewrites the text and does not lose it. */
const REWRITE_SHARE = 1 / 4;
/** Each costs a run of the aimed checks. */
const MAX_RESTORED_FILES = 5;

export interface TextLoss extends FileDiff {
  /** For people, as in "notes.md loses 500 lines from line 401 on". */
  description: string;
}

/**
 * A large block may go from a file only if the goal asks for that, or if its checks fail once the block is put back.
 * It runs checks, so it comes after the rest of the guard.
 */
export const lostText: Validator<AttemptPorts> = {
  name: "guard",

  async judge(candidate, ports) {
    const { spec, work, changes, workspaceConfig } = candidate;
    // The user's own command deletes what they told it to, and a fixer only what a check reported.
    if (!isModelExecutor(spec, ports)) return {};

    const files = await readFileChanges(
      workspaceConfig.repository,
      changes,
      await workspaceConfig.repository.renames(spec.start, work.tree),
    );
    const losses = findLosses(diffFiles(files)).filter(
      ({ change }) => !isEditAllowed(change.path, spec.request.allowEdit),
    );

    const unexplained = losses.filter((loss) => isUnexplained(loss, collectUserText(spec)));
    const unnecessary: TextLoss[] = [];
    for (const loss of unexplained.slice(0, MAX_RESTORED_FILES)) {
      if (await passesWithTextRestored(loss, candidate, ports)) unnecessary.push(loss);
    }
    const [first] = unnecessary;
    if (!first) return { concerns: losses.map(({ description }) => description) };

    return {
      rejected: {
        why: `${first.description}, which the goal does not ask for (--allow-edit permits it)`,
        feedback: [
          ...unnecessary.map(({ description }) => `- ${description}`),
          "Neither the goal nor its checks call for this deletion. Change only what has to change, with edit_file.",
        ].join("\n"),
        revert: unnecessary.flatMap(({ change }) => [...new Set([change.path, change.oldPath])]),
      },
    };
  },
};

const countCharacters = (lines: DiffLine[]) => lines.reduce((size, { text }) => size + text.length, 0);

/** The files that lose a large block with next to nothing in its place, each with only those hunks. */
export function findLosses(files: FileDiff[]): TextLoss[] {
  const all = files.flatMap(({ hunks }) => hunks);
  // An edit of one word adds a whole line, so each hunk counts only by what it grows.
  const growth = all.reduce(
    (sum, { added, removed }) => sum + Math.max(0, countCharacters(added) - countCharacters(removed)),
    0,
  );

  return files.flatMap((file) => {
    const isLoss = ({ lost, added, isAtEnd }: Hunk) =>
      lost.length >= (lost.length > file.oldLength / 2 ? MIN_LOST_LINES_OF_SHORT_FILE : MIN_LOST_LINES) &&
      (isAtEnd || lost.length >= file.oldLength * MIN_LOST_SHARE) &&
      countCharacters(added) + growth < countCharacters(lost) * REWRITE_SHARE;

    const hunks = file.hunks.filter(isLoss);
    const lost = hunks.flatMap((hunk) => hunk.lost);
    const description = `${file.change.path} loses ${formatCount(lost.length, "line")} from line ${lost[0]?.number} on`;
    return hunks.length ? [{ ...file, hunks, description }] : [];
  });
}

export function isUnexplained({ change, hunks }: TextLoss, goalText: string): boolean {
  if (asksToShorten(goalText)) return false;

  return hunks.some((hunk) => {
    const isReplaced = findNewLines(hunk).length > 0;
    // One call often does the work of a page of code, and checks notice most code that is missing.
    if (isSourceFile(change.path))
      return (
        hunk.isAtEnd &&
        !isReplaced &&
        hunk.lost.length >= MIN_LOST_LINES &&
        !asksToRemoveCode(
          goalText,
          hunk.lost.map(({ text }) => text),
        )
      );
    return !(isReplaced && asksToReplace(goalText));
  });
}

/** The new text, with the lost blocks back in their places. The lines that an added line has replaced stay out. */
export function restoreLostText({ change, hunks }: FileDiff): string {
  const before = (change.before ?? "").split("\n");
  let lines = (change.after ?? "").split("\n");

  for (const { removed, added, follows } of hunks.toReversed()) {
    const block = before.slice((removed[added.length]?.number ?? 1) - 1, removed.at(-1)?.number);
    const at = Math.max(follows, added.at(-1)?.number ?? 0);
    lines = [...lines.slice(0, at), ...block, ...lines.slice(at)];
  }
  return lines.join("\n");
}

async function passesWithTextRestored(
  loss: TextLoss,
  { spec, work, changes, workspaceConfig }: Candidate,
  ports: AttemptPorts,
) {
  const checks = spec.checks.filter(({ role }) => role !== "watched");
  const { path } = loss.change;
  const entry = changes.find((change) => change.path === path)?.after;
  if (!checks.length || !entry) return true;

  const restored = { ...entry, hash: await workspaceConfig.repository.store(restoreLostText(loss)) };
  const tree = await workspaceConfig.repository.patch(work.tree, [{ path, before: entry, after: restored }]);
  for (const check of checks) {
    if (!isMet(check, await ports.check(check, tree))) return false;
  }
  return true;
}
