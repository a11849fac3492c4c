import { digest } from "../../base/digest.ts";
import type { Store } from "../store/store.ts";
import { termOverlap } from "../store/terms.ts";
import { fingerprintText, type TextFingerprint } from "./fingerprint.ts";
import type { Learning } from "./learning.ts";
import { removeLearning } from "./recall-index.ts";
import { listLearningVersions } from "./versions.ts";

/**
 * The overlap at which a new learning counts as a forgotten one. It ignores word order, which a model seldom repeats.
 */
const MIN_OVERLAP = 0.7;

const EVERY_PROJECT = "";

const hashTerms = ({ marks, terms }: TextFingerprint) => terms.map((term) => digest(marks + term, 8)).sort();

/** Deletes a learning and its history. A tombstone for each of its texts keeps models from adding it again. */
export function deleteAndTombstone(store: Store, { id, key, project }: Learning): void {
  store.write(() => {
    for (const gist of listLearningVersions(store, id).map(({ text }) => fingerprintText(text))) {
      store
        .sql("INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?, ?)")
        .run(project ?? EVERY_PROJECT, key, gist.marks, hashTerms(gist).join(" "));
    }
    removeLearning(store, id);
  });
}

export function isForgotten(store: Store, project: string, gist: TextFingerprint): boolean {
  const tombstones = store
    .sql<string>("SELECT digests FROM tombstones WHERE project IN (?, ?) AND marks = ?")
    .pluck()
    .all(project, EVERY_PROJECT, gist.marks);
  const digests = tombstones.length ? hashTerms(gist) : [];

  return tombstones.some((each) => each === digests.join(" ") || termOverlap(each.split(" "), digests) >= MIN_OVERLAP);
}

export const isForgottenKey = (store: Store, project: string, key: string) =>
  Boolean(store.sql("SELECT 1 FROM tombstones WHERE project IN (?, ?) AND key = ?").get(project, EVERY_PROJECT, key));

/** Deletes the unproven learnings that came only from this goal, and returns how many. They may be learned again. */
export function retractLearnings(store: Store, goalId: number): number {
  const isOrphan = store.sql(
    `SELECT 1 FROM learnings WHERE id = ? AND state = 'unproven' AND NOT pinned AND NOT is_users
       AND NOT EXISTS (SELECT 1 FROM learning_givers WHERE learning_id = id)`,
  );
  return store.write(() => {
    const given = store.sql<number>("DELETE FROM learning_givers WHERE goal_id = ? RETURNING learning_id").pluck();
    const orphans = given.all(goalId).filter((id) => isOrphan.get(id));
    for (const id of orphans) removeLearning(store, id);
    return orphans.length;
  });
}

/** Deletes a project's least useful learnings until it is within the limit. Pinned and user-written ones are kept. */
export function evictLearnings(store: Store, { id: newId, project }: Learning, limit: number): void {
  // This shortcut avoids counting: no project can have more learnings than the highest id.
  const highest = store.sql<number>("SELECT max(id) FROM learnings").pluck().get() ?? 0;
  if (highest <= limit) return;

  const count = store.sql<number>("SELECT count(*) FROM learnings WHERE project IS ?").pluck().get(project) ?? 0;
  if (count <= limit) return;

  const leastUseful = store.sql<number>(
    `SELECT id FROM learnings WHERE project IS ? AND id != ? AND NOT pinned AND NOT is_users
     ORDER BY state != 'retired', state = 'proven',
       (SELECT total(2 * is_accepted - 1) FROM exposures WHERE learning_id = id), updated_at, id
     LIMIT ?`,
  );
  for (const id of leastUseful.pluck().all(project, newId, count - limit)) removeLearning(store, id);
}

/** How many of a project's learnings are exempt from eviction. */
export const countProtectedLearnings = (store: Store, project: string | null) =>
  store
    .sql<number>("SELECT count(*) FROM learnings WHERE project IS ? AND (pinned OR is_users)")
    .pluck()
    .get(project) ?? 0;
