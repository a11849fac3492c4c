import { type NextStep, nextStep } from "../../../base/next-step.ts";
import type { Store } from "../../store/store.ts";
import { isForgottenKey } from "../forget.ts";
import { addOrMergeLearning } from "../learn.ts";
import { findLearning, isRecallable, type Learning } from "../learning.ts";
import { type LearningContent, reviseLearning } from "../versions.ts";
import type { Bullet, BulletFields } from "./bullet.ts";
import {
  adoptKey,
  type BulletMatch,
  createLink,
  listLinks,
  type MemoryFile,
  matchBullets,
  replaceLinks,
} from "./links.ts";

interface Skipped {
  why: string;
  nextSteps: NextStep[];
}

export interface ImportSummary {
  added: Learning[];
  edited: Learning[];
  unchanged: number;
  skipped: (Skipped & { line: number })[];
  /** Learnings whose bullets were deleted from the file. They stay in memory. */
  missing: Learning[];
}

interface ImportOptions extends MemoryFile {
  limit: number;
  mask(fields: BulletFields): BulletFields;
}

const FORGOTTEN = { why: "it was forgotten.", nextSteps: [nextStep("To bring it back", "addLearning")] };

/** Imports the bullets that people added or changed. After an error, nothing is imported. */
export function importBullets(store: Store, bullets: Bullet[], given: ImportOptions): ImportSummary {
  return store.write(() => {
    const result: ImportSummary = { added: [], edited: [], unchanged: 0, skipped: [], missing: [] };
    const links = new Map(listLinks(store, given).map((link) => [link.key, link]));
    const present = new Set<number>();

    for (const match of matchBullets(store, given, bullets)) {
      const { bullet, key } = match;
      // Read the learning again, because an earlier bullet may have merged into it or caused its eviction.
      const known = match.learning && findLearning(store, match.learning.id);
      const outcome = known ? update(store, match, known, given) : add(store, match, given);
      if (known) present.add(known.id);

      if ("why" in outcome) {
        result.skipped.push({ line: bullet.start + 1, ...outcome });
        continue;
      }
      const { learning, change } = outcome;
      if (change) result[change].push(learning);
      else result.unchanged++;
      links.set(key, createLink(key, learning, bullet));
      present.add(learning.id);
    }

    const absent = new Set([...links.values()].map(({ learningId }) => learningId).filter((id) => !present.has(id)));
    result.missing = [...absent].flatMap((id) => findLearning(store, id) ?? []).filter(isRecallable);
    replaceLinks(store, given, [...links.values()]);
    return result;
  });
}

type BulletOutcome = { learning: Learning; change?: "added" | "edited" } | Skipped;

function add(store: Store, { bullet, key }: BulletMatch, { project, limit, mask }: ImportOptions): BulletOutcome {
  if (isForgottenKey(store, project, key)) return FORGOTTEN;

  const { text, tags, triggers, team, pinned } = mask(bullet);
  const draft = { text, tags, triggers, scope: team ? ("team" as const) : ("project" as const) };
  const learned = addOrMergeLearning(store, draft, { project, team, source: "import", sourceGoalId: null }, limit);
  if (!learned) return FORGOTTEN;

  const { id, project: owner } = learned.learning;
  if (learned.isNew) adoptKey(store, learned.learning, key);
  const learning = reviseLearning(store, id, pinned && owner ? { pinned } : {}, "pinned in the file");
  return learned.isNew ? { learning, change: "added" } : { learning };
}

function update(
  store: Store,
  { bullet, edited }: BulletMatch,
  known: Learning,
  { project, mask }: ImportOptions,
): BulletOutcome {
  if (!edited.length) return { learning: known };
  if (known.project !== project)
    return { why: "other projects share it.", nextSteps: [nextStep("To change it", "editLearning", known.id)] };

  const fields = mask(bullet);
  const change: Partial<LearningContent> = Object.fromEntries(edited.map((name) => [name, fields[name]]));
  if (edited.includes("team")) Object.assign(change, { project, scope: fields.team ? "team" : "project" });

  const learning = reviseLearning(store, known.id, change, "edited in the file");
  return learning.version > known.version ? { learning, change: "edited" } : { learning };
}
