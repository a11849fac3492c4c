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
  /** Lines of learnings that were forgotten, retired or evicted. */
  removed: number;
  /** Lines that a person wrote or changed, which wait for an import. */
  waiting: number[];
  /** Learnings whose lines had been taken out, and are back. */
  restored: number[];
}

/** What a bullet's lines become. */
interface BulletUpdate {
  change?: "updated" | "removed" | "waiting";
  lines?: string[];
  link?: BulletLink | undefined;
  learning?: Learning | undefined;
  /** The learning would be misread where its bullet stands, so it goes among the new ones. */
  moves?: boolean;
}

const readHeader = () => readFileSync(packageFile("data/memory-header.md"), "utf8").trimEnd().split("\n");

/** The file's lines with the project's learnings in them. All that a person wrote stays as it is. */
export function exportLearningsToLines(
  store: Store,
  where: MemoryFile,
  { lines, bullets }: { lines: string[]; bullets: Bullet[] },
): { lines: string[]; links: BulletLink[]; exported: ExportSummary } {
  const updates = matchBullets(store, where, bullets).map((match) => ({
    ...planBulletUpdate(store, where, match, lines.slice(match.bullet.start, match.bullet.end)),
    bullet: match.bullet,
  }));
  const present = new Set(updates.map(({ learning }) => learning?.id));
  const absent = listProjectLearnings(store, where.project).filter(
    (each) => isRecallable(each) && !present.has(each.id),
  );

  const slots = lines.map((line) => [line]);
  for (const { bullet, lines: replacement } of updates) {
    if (replacement) slots.fill([], bullet.start, bullet.end)[bullet.start] = [...replacement];
  }

  const moved = updates.flatMap(({ moves, link, learning }) =>
    moves && link && learning ? formatLearningBullet(link.key, learning) : [],
  );
  const fresh = [...moved, ...absent.map((learning) => formatLearningBullet(learning.key, learning))];
  const last = bullets.findLast(({ key, context }) => key && !context);
  if (last && !/^\s+\S/.test(lines[last.end] ?? "")) slots[last.end - 1]?.push(...fresh);
  else if (!lines.length) slots.push(readHeader(), fresh.length ? ["", ...fresh] : []);
  else if (fresh.length) slots.push(["", headingAfter(lines, where.file), "", ...fresh]);

  const earlier = new Set(lines.length ? listLinks(store, where).map(({ learningId }) => learningId) : []);
  const those = (change: BulletUpdate["change"]) => updates.filter((update) => update.change === change);
  const newStart = (index: number) => slots.slice(0, index).reduce((sum, slot) => sum + slot.length, 1);
  return {
    lines: slots.flat(),
    links: [...updates.flatMap(({ link }) => link ?? []), ...absent.map((each) => createLink(each.key, each, each))],
    exported: {
      added: absent.length,
      updated: those("updated").length,
      removed: those("removed").length,
      waiting: those("waiting").map(({ bullet }) => newStart(bullet.start)),
      restored: absent.map(({ id }) => id).filter((id) => earlier.has(id)),
    },
  };
}

/** A second-level heading would stay under a title such as "# Don't". */
function headingAfter(lines: string[], file: string): string {
  const trial = readBullets([...lines, "", "## Learnings", "", "- new"], file);
  return trial.at(-1)?.context ? "# Learnings" : "## Learnings";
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

  // A bullet that merged into a learning keeps its own words.
  const isCurrent = bullet.key && !findChangedFields(bullet, learning).length;
  if (isCurrent || !hadText(store, learning, bullet.text)) return { learning, link: createLink(key, learning, bullet) };

  const isOnlyBare = !bullet.hasMetadata && bullet.text === learning.text;
  const text = removeContext(bullet.context, learning.text);
  const updated = { change: "updated", learning, link: createLink(key, learning, learning) } as const;
  if (text === undefined) return { ...updated, lines: [], moves: true };

  const lines = isOnlyBare
    ? written.with(-1, `${written.at(-1)?.trimEnd()} ${formatMetadata(key, learning)}`)
    : [formatLearningBullet(key, { ...learning, text }, bullet.prefix)];
  return { ...updated, lines };
}
