import { digest } from "../../base/digest.ts";
import type { Store } from "../store/store.ts";
import { fingerprintText, hasNegation, isSameStatement, type TextFingerprint } from "./fingerprint.ts";
import { evictLearnings, isForgotten, isForgottenKey } from "./forget.ts";
import {
  isRecallable,
  type Learning,
  type LearningDraft,
  normalizeTags,
  normalizeTriggers,
  parseLearningText,
  requireLearning,
} from "./learning.ts";
import { indexLearning } from "./recall-index.ts";
import { addVersion, markUserOwned, recordVersion, saveLearning } from "./versions.ts";

export interface LearningOrigin {
  project: string;
  team: string | null;
  source: Learning["source"];
  sourceGoalId: number | null;
}

type NewLearning = Pick<Learning, "text" | "tags" | "triggers" | "scope" | "project" | "team">;

/** Adds a learning, or merges it into one that says the same. Returns undefined if the user had it forgotten. */
export function addOrMergeLearning(
  store: Store,
  draft: LearningDraft,
  origin: LearningOrigin,
  limit: number,
): { learning: Learning; isNew: boolean } | undefined {
  const proposal = normalizeDraft(draft, origin);
  const gist = fingerprintText(proposal.text);

  return store.write(() => {
    const duplicate = findDuplicateLearning(store, gist, origin);
    if (!duplicate && origin.source !== "user" && isForgotten(store, origin.project, gist)) return undefined;

    const known = duplicate ?? (draft.environment ? undefined : shareIfConfirmed(store, gist, origin));
    const contradicted = findContradicted(store, gist, draft, origin);
    if (known && contradicted && contradicted.id !== known.id)
      addVersion(store, contradicted, { state: "retired" }, `contradicted by learning ${known.id}`);
    const saved = known
      ? merge(store, known, proposal, origin)
      : contradicted
        ? replace(store, contradicted, proposal, origin)
        : insert(store, proposal, origin);
    // A learning that held without regard to the environment does not come to depend on it.
    const environment =
      origin.source === "user" || known?.environment === null
        ? null
        : (draft.environment ?? known?.environment ?? null);
    store.sql("UPDATE learnings SET environment = ? WHERE id = ?").run(environment, saved.id);
    const learning = { ...saved, environment };

    if (origin.source === "user" || origin.source === "import") markUserOwned(store, learning.id);
    if (origin.sourceGoalId !== null)
      store.sql("INSERT OR IGNORE INTO learning_givers VALUES (?, ?)").run(learning.id, origin.sourceGoalId);
    evictLearnings(store, learning, limit);
    return { learning, isNew: !known };
  });
}

function normalizeDraft(
  { text, tags, triggers, environment, scope: asked = "project" }: LearningDraft,
  origin: LearningOrigin,
): NewLearning {
  const scope = environment || (asked === "team" && !origin.team) ? "project" : asked;
  return {
    text: parseLearningText(text),
    tags: normalizeTags(tags),
    triggers: normalizeTriggers(triggers),
    scope,
    project: scope !== "project" && origin.source === "user" ? null : origin.project,
    team: scope === "team" ? origin.team : null,
  };
}

function findEquivalent(
  store: Store,
  { marks, terms }: TextFingerprint,
  where: string,
  values: object,
): Learning | undefined {
  const match = store
    .sql<{ id: number; terms: string }>(
      `SELECT id, terms FROM learnings WHERE marks = :marks AND (team IS NULL OR team = :team) AND ${where}`,
    )
    .all({ ...values, marks })
    .find((row) => isSameStatement(terms, row.terms ? row.terms.split(" ") : []));
  return match && requireLearning(store, match.id);
}

/** A learning that says the same, among those that apply to this project and team. */
export const findDuplicateLearning = (
  store: Store,
  gist: TextFingerprint,
  { project, team }: Pick<LearningOrigin, "project" | "team">,
) =>
  findEquivalent(store, gist, "project IS :project", { project, team }) ??
  findEquivalent(store, gist, "project IS :project", { project: null, team });

/**
 * A model may claim that a learning holds beyond its project. It is shared only once a second project learns the same.
 */
function shareIfConfirmed(store: Store, gist: TextFingerprint, origin: LearningOrigin): Learning | undefined {
  if (origin.source !== "reflector" && origin.source !== "worker") return undefined;

  const claimsWiderScope = "scope != 'project' AND project IS NOT NULL AND state IN ('unproven', 'proven')";
  const claimed = findEquivalent(store, gist, claimsWiderScope, origin);
  return claimed && addVersion(store, claimed, { project: null }, "a second project learned the same");
}

/**
 * The learning that a new one contradicts: the one that the reflector names, or one with the same words and the opposite
 * sense. A model cannot replace what the user wrote, and `improve` must not change a learning before it has evidence.
 */
function findContradicted(
  store: Store,
  { terms }: TextFingerprint,
  draft: LearningDraft,
  { project, source }: LearningOrigin,
) {
  if (source === "improve" || source === "import") return undefined;
  const candidates = store
    .sql<{ id: number; text: string }>(
      `SELECT id, text FROM learnings WHERE project = :project AND (id = :replaces OR terms = :terms)
         AND state != 'retired' AND (:isUsers OR NOT (is_users OR pinned)) ORDER BY id = :replaces DESC`,
    )
    .all({ project, replaces: draft.replaces ?? 0, terms: terms.join(" "), isUsers: Number(source === "user") });
  const match = candidates.find(
    ({ id, text }) => id === draft.replaces || (terms.length > 0 && hasNegation(text) !== hasNegation(draft.text)),
  );
  return match && requireLearning(store, match.id);
}

/** The old text stays as a version. Its record and its sources do not carry over to the new one. */
function replace(
  store: Store,
  old: Learning,
  { text, tags, triggers }: NewLearning,
  { sourceGoalId }: LearningOrigin,
): Learning {
  for (const table of ["exposures", "learning_givers"])
    store.sql(`DELETE FROM ${table} WHERE learning_id = ?`).run(old.id);
  const why = sourceGoalId === null ? "contradicted" : `contradicted by goal ${sourceGoalId}`;
  return addVersion(store, old, { text, tags, triggers, state: "unproven" }, why);
}

function merge(store: Store, known: Learning, proposal: NewLearning, { source }: LearningOrigin): Learning {
  // A proposal from `improve` must not affect goals before it is proven, so it adds no tags or triggers.
  if (source === "improve" && isRecallable(known)) return known;

  const merged = saveLearning(store, {
    ...known,
    tags: normalizeTags([...known.tags, ...proposal.tags]),
    triggers: normalizeTriggers([...known.triggers, ...proposal.triggers]),
  });

  const { scope, project, team } = proposal;
  const isWidened = project === null && known.project !== null;
  const isRevived = known.state === "retired" ? source === "user" : known.state === "candidate" && source !== "improve";
  const change = { ...(isWidened && { scope, project, team }), ...(isRevived && { state: "unproven" as const }) };
  return addVersion(store, merged, change, `given again (${source})`);
}

function insert(
  store: Store,
  proposal: NewLearning,
  { project: home, source, sourceGoalId }: LearningOrigin,
): Learning {
  const { lastInsertRowid } = store
    .sql(
      `INSERT INTO learnings
         (key, text, tags, triggers, scope, project, team, state, source, source_goal_id, home, created_at, updated_at)
       VALUES (:key, :text, :tags, :triggers, :scope, :project, :team, :state, :source, :sourceGoalId, :home, :now, :now)`,
    )
    .run({
      ...proposal,
      home,
      source,
      sourceGoalId,
      now: Date.now(),
      key: findFreeKey(store, home, proposal.text),
      tags: JSON.stringify(proposal.tags),
      triggers: JSON.stringify(proposal.triggers),
      state: source === "improve" ? "candidate" : "unproven",
    });

  const learning = requireLearning(store, Number(lastInsertRowid));
  indexLearning(store, learning);
  return recordVersion(store, learning, null, source === "import" ? "imported" : "added");
}

/** The key comes from the learning's first text, so two people who add the same line get the same key. */
export const createLearningKey = (text: string) => digest(text, 8);

function findFreeKey(store: Store, home: string, seed: string): string {
  const key = createLearningKey(seed);
  const isTaken = store.sql("SELECT 1 FROM learnings WHERE home = ? AND key = ?").get(home, key);
  return isTaken || isForgottenKey(store, home, key) ? findFreeKey(store, home, key) : key;
}
