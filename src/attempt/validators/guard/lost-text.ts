import { formatCount } from "../../../base/units.ts";
import { isMet } from "../../../checks/check.ts";
import { isSourceFile } from "../../../checks/file-kinds.ts";
import { collectUserText } from "../../../state/queue/goal.ts";
import { isModelExecutor } from "../../executors/executor.ts";
import type { AttemptPorts } from "../../ports.ts";
import { replaceTexts } from "../probes/test-trees.ts";
import type { Candidate, Validator } from "../validator.ts";
import { isEditAllowed } from "./allow-edit.ts";
import { asksToRemoveCode, asksToReplace, asksToShorten } from "./goal-intent.ts";
import { type ChangedLine, diffFiles, type FileDiff, findNewLines, type Hunk } from "./line-diff.ts";
import { readFileChanges } from "./read-changes.ts";

const MIN_LOST_LINES = 30;
/** The lower limit that applies when the deleted block is more than half of its file. */
const MIN_LOST_LINES_OF_SHORT_FILE = 10;
/** A block smaller than this share of its file counts only at the file's end, where a truncated copy loses text. */
const MIN_LOST_SHARE = 1 / 4;
/** A change that adds at least this share of what it deletes is a rewrite, not a loss. */
const REWRITE_SHARE = 1 / 4;
/** Each restored file costs a run of the checks. */
const MAX_RESTORED_FILES = 5;

interface TextLoss extends FileDiff {
  /** For people, as in "notes.md loses 500 lines from line 401 on". */
  description: string;
}

/**
 * Rejects the deletion of a large block, unless the goal asks for it or the checks fail once the block is put back.
 * This validator runs checks, so it comes after the rest of the guard.
 */
export const lostText: Validator<AttemptPorts> = {
  name: "guard",

  async judge(candidate, ports) {
    const { spec } = candidate;
    // Only a model loses text by accident. The user's command and the fixers delete what they were told to.
    if (!isModelExecutor(spec, ports)) return {};

    const files = await readFileChanges(candidate);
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

const countCharacters = (lines: ChangedLine[]) => lines.reduce((size, { text }) => size + text.length, 0);

/** Finds the files that lose a large block with almost nothing to replace it. Each result has only those hunks. */
export function findLosses(files: FileDiff[]): TextLoss[] {
  const all = files.flatMap(({ hunks }) => hunks);
  // Editing one word adds a whole line to the diff, so each hunk counts only by its growth.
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
    // In source code, one call can replace a whole page, and the checks notice most missing code. So only a block that
    // is lost from the end of the file is suspicious.
    const lost = hunk.lost.map(({ text }) => text);
    if (isSourceFile(change.path))
      return hunk.isAtEnd && !isReplaced && lost.length >= MIN_LOST_LINES && !asksToRemoveCode(goalText, lost);
    return !(isReplaced && asksToReplace(goalText));
  });
}

/** The new text with the lost blocks put back. Lines that an added line replaced are not restored. */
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
  const entry = changes.find(({ path }) => path === loss.change.path)?.after;
  if (!checks.length || !entry) return true;

  const tree = await replaceTexts(workspaceConfig.repository, work.tree, [{ entry, text: restoreLostText(loss) }]);
  for (const check of checks) {
    if (!isMet(check, await ports.check(check, tree))) return false;
  }
  return true;
}
