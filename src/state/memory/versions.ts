import { UserError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import type { Store } from "../store/store.ts";
import { type Learning, normalizeTags, normalizeTriggers, parseLearningText, requireLearning } from "./learning.ts";
import { indexLearning } from "./recall-index.ts";

/** The part of a learning that can change. */
export type LearningContent = Pick<
  Learning,
  "text" | "tags" | "triggers" | "scope" | "project" | "team" | "pinned" | "state"
>;

export interface LearningVersion extends LearningContent {
  version: number;
  /** The version that a rollback from this one restores. */
  previous: number | null;
  time: number;
  why: string;
}

function pickContent({ text, tags, triggers, scope, project, team, pinned, state }: LearningContent): LearningContent {
  return { text, tags, triggers, scope, project, team, pinned, state };
}

/** Changes a learning in place, with no new version. */
export function saveLearning(store: Store, learning: Learning): Learning {
  const saved = { ...learning, updatedAt: Date.now() };
  const { tags, triggers, pinned } = saved;
  store
    .sql(
      `UPDATE learnings SET text = :text, tags = :tags, triggers = :triggers, scope = :scope, project = :project,
         team = :team, pinned = :pinned, state = :state, version = :version, updated_at = :updatedAt
       WHERE id = :id`,
    )
    .run({ ...saved, tags: JSON.stringify(tags), triggers: JSON.stringify(triggers), pinned: Number(pinned) });
  indexLearning(store, saved);
  return saved;
}

export function recordVersion(store: Store, learning: Learning, previous: number | null, why: string): Learning {
  store
    .sql("INSERT INTO learning_versions VALUES (?, ?, ?, ?, ?, ?)")
    .run(learning.id, learning.version, previous, learning.updatedAt, why, JSON.stringify(pickContent(learning)));
  return learning;
}

/** Saves a change as a new version. Does nothing if the content stays the same. */
export function addVersion(store: Store, learning: Learning, change: Partial<LearningContent>, why: string): Learning {
  const next = { ...learning, ...change, version: learning.version + 1 };
  if (JSON.stringify(pickContent(next)) === JSON.stringify(pickContent(learning))) return learning;
  return recordVersion(store, saveLearning(store, next), learning.version, why);
}

/** A learning that a person wrote or edited is never evicted or retracted, and does not lapse. */
export const markUserOwned = (store: Store, id: number) =>
  store.sql("UPDATE learnings SET is_users = 1, environment = NULL WHERE id = ?").run(id);

/**
 * Saves a new version. A change to more than `state` or `pinned` counts as the user's edit, so a wider scope applies at
 * once.
 */
export function reviseLearning(store: Store, id: number, change: Partial<LearningContent>, why: string): Learning {
  return store.write(() => {
    const learning = requireLearning(store, id);
    const text = change.text === undefined ? learning.text : parseLearningText(change.text);
    // The trials that proved the learning were run with its old text.
    const isProofVoid = text !== learning.text && learning.state === "proven";

    if (change.text || change.tags || change.triggers || change.scope) markUserOwned(store, id);
    const content = {
      text,
      tags: normalizeTags(change.tags ?? learning.tags),
      triggers: normalizeTriggers(change.triggers ?? learning.triggers),
      pinned: change.pinned ?? learning.pinned,
      state: change.state ?? (isProofVoid ? "unproven" : learning.state),
      ...resolveScope(store, learning, change),
    };
    return addVersion(store, learning, content, why);
  });
}

function resolveScope(store: Store, learning: Learning, change: Partial<LearningContent>): Partial<LearningContent> {
  const { scope, team = learning.team } = change;
  if (!scope) return {};
  if (scope === "team" && !team) throw new UserError("The scope `team` needs a team. Name one with --team.");

  const home = store.sql<string>("SELECT home FROM learnings WHERE id = ?").pluck().get(learning.id);
  const project = change.project ?? (scope === "project" ? (learning.project ?? home) : null);
  return { scope, project, team: scope === "team" ? team : null };
}

/** Oldest first. */
export function listLearningVersions(store: Store, id: number): LearningVersion[] {
  return store
    .sql<Omit<LearningVersion, keyof LearningContent> & { content: string }>(
      "SELECT version, previous, time, why, content FROM learning_versions WHERE learning_id = ? ORDER BY version",
    )
    .all(id)
    .map(({ content, ...version }) => ({ ...version, ...JSON.parse(content) }));
}

/** Restores the version before, as a new version. Doing so again goes further back. */
export function restorePreviousVersion(store: Store, id: number): Learning {
  return store.write(() => {
    const learning = requireLearning(store, id);
    const history = listLearningVersions(store, id);
    const earlier = history.find(({ version }) => version === history.at(-1)?.previous);
    if (!earlier)
      throw new UserError(`Learning ${id} has no earlier version.`, [nextStep("To remove it", "forgetLearning", id)]);

    const restored = saveLearning(store, { ...learning, ...pickContent(earlier), version: learning.version + 1 });
    return recordVersion(store, restored, earlier.previous, `rolled back to version ${earlier.version}`);
  });
}
