import { readFileSync } from "node:fs";
import { packageFile } from "../../../base/package-files.ts";
import type { Store } from "../../store/store.ts";
import { fingerprintText } from "../fingerprint.ts";
import { isForgottenKey } from "../forget.ts";
import { findDuplicateLearning } from "../learn.ts";
import { isRecallable, type Learning } from "../learning.ts";
import { listProjectLearnings } from "../search.ts";
import { type Bullet, formatLearningBullet, formatMetadata } from "./bullet.ts";
import { removeContext } from "./context.ts";
import {
  type BulletLink,
  type BulletMatch,
  createLink,
  findChangedFields,
  hadText,
  listLinks,
  type MemoryFile,
  matchBullets,
} from "./links.ts";
import { readBullets } from "./markdown.ts";

export interface ExportSummary {
  added: number;
  updated: number;
  /** Bullets whose learnings were forgotten, retired or evicted. */
  removed: number;
  /** The line numbers of bullets that a person added or changed, and that have not been imported yet. */
  waiting: number[];
  /** The ids of learnings whose bullets a person had deleted, and that were written again. */
  restored: number[];
}

/** What an export does with one existing bullet. */
interface BulletUpdate {
  change?: "updated" | "removed" | "waiting";
  lines?: string[];
  link?: BulletLink | undefined;
  learning?: Learning | undefined;
  /** The bullet's context, such as "Never", no longer fits the learning, so it moves to where new bullets go. */
  moves?: boolean;
}

const readHeader = () => readFileSync(packageFile("data/memory-header.md"), "utf8").trimEnd().split("\n");

/** Merges the project's learnings into the file's lines. Whatever a person wrote is left unchanged. */
export function exportLearningsToLines(
  store: Store,
  memoryFile: MemoryFile,
  { lines, bullets }: { lines: string[]; bullets: Bullet[] },
): { lines: string[]; links: BulletLink[]; exported: ExportSummary } {
  const updates = matchBullets(store, memoryFile, bullets).map((match) => ({
    ...planBulletUpdate(store, memoryFile, match, lines.slice(match.bullet.start, match.bullet.end)),
    bullet: match.bullet,
  }));
  const present = new Set(updates.map(({ learning }) => learning?.id));
  const absent = listProjectLearnings(store, memoryFile.project)
    // Another machine has another environment.
    .filter(({ environment }) => !environment)
    .filter((each) => isRecallable(each) && !present.has(each.id));

  // Each original line has a group of lines that replaces it, so that indexes stay valid during the edits.
  const replacements = lines.map((line) => [line]);
  for (const { bullet, lines: replacement } of updates) {
    if (replacement) replacements.fill([], bullet.start, bullet.end)[bullet.start] = [...replacement];
  }

  const moved = updates.flatMap(({ moves, link, learning }) =>
    moves && link && learning ? formatLearningBullet(link.key, learning) : [],
  );
  const newBullets = [...moved, ...absent.map((learning) => formatLearningBullet(learning.key, learning))];
  const last = bullets.findLast(({ key, context }) => key && !context);
  if (last && !/^\s+\S/.test(lines[last.end] ?? "")) replacements[last.end - 1]?.push(...newBullets);
  else if (!lines.length) replacements.push(readHeader(), newBullets.length ? ["", ...newBullets] : []);
  else if (newBullets.length) replacements.push(["", chooseHeading(lines, memoryFile.file), "", ...newBullets]);

  const earlier = new Set(lines.length ? listLinks(store, memoryFile).map(({ learningId }) => learningId) : []);
  const withChange = (change: BulletUpdate["change"]) => updates.filter((update) => update.change === change);
  const toNewLineNumber = (index: number) => replacements.slice(0, index).reduce((sum, group) => sum + group.length, 1);
  return {
    lines: replacements.flat(),
    links: [...updates.flatMap(({ link }) => link ?? []), ...absent.map((each) => createLink(each.key, each, each))],
    exported: {
      added: absent.length,
      updated: withChange("updated").length,
      removed: withChange("removed").length,
      waiting: withChange("waiting").map(({ bullet }) => toNewLineNumber(bullet.start)),
      restored: absent.map(({ id }) => id).filter((id) => earlier.has(id)),
    },
  };
}

/** The heading for new bullets. It is top-level if it would otherwise fall under a title such as "# Don't". */
function chooseHeading(lines: string[], file: string): string {
  const probe = readBullets([...lines, "", "## Learnings", "", "- new"], file);
  return probe.at(-1)?.context ? "# Learnings" : "## Learnings";
}

function planBulletUpdate(store: Store, { project }: MemoryFile, match: BulletMatch, written: string[]): BulletUpdate {
  const { bullet, key, link, learning, edited } = match;
  if (edited.length) return { change: "waiting", link, learning };

  if (!learning && !link) {
    if (isForgottenKey(store, project, key)) return {};
    const duplicate = findDuplicateLearning(store, fingerprintText(bullet.text), { project, team: bullet.team });
    return duplicate ? { learning: duplicate } : { change: "waiting" };
  }
  if (!learning || !isRecallable(learning)) return { change: "removed", lines: [] };

  // A bullet that was merged into a similar learning keeps its own wording.
  const isCurrent = bullet.key && !findChangedFields(bullet, learning).length;
  if (isCurrent || !hadText(store, learning, bullet.text)) return { learning, link: createLink(key, learning, bullet) };

  const lacksOnlyMetadata = !bullet.hasMetadata && bullet.text === learning.text;
  const text = removeContext(bullet.context, learning.text);
  const updated = { change: "updated", learning, link: createLink(key, learning, learning) } as const;
  if (text === undefined) return { ...updated, lines: [], moves: true };

  const lines = lacksOnlyMetadata
    ? written.with(-1, `${written.at(-1)?.trimEnd()} ${formatMetadata(key, learning)}`)
    : [formatLearningBullet(key, { ...learning, text }, bullet.prefix)];
  return { ...updated, lines };
}
