// An experiment holds the trial results for one text of one learning, over any number of `improve` runs.
import type { Store } from "../store/store.ts";
import { eValue, harmEValue, type PairScore, promotionThreshold } from "./evidence.ts";
import { type Learning, selectLearnings } from "./learning.ts";

type LearningText = Pick<Learning, "id" | "text">;

/**
 * `refused`: the learning helps, but failed the regression gate. `harmful`: it harms, but only its user may retire it.
 */
export type ExperimentVerdict = "promoted" | "retired" | "refused" | "harmful";

export interface ExperimentRecord extends PairScore {
  ties: number;
  eValue: number;
  harmEValue: number;
  /** The e-value at which the learning is promoted. */
  threshold: number;
  /** The verdict is kept after a rollback, so that the same evidence does not promote or retire a learning twice. */
  verdict: ExperimentVerdict | null;
  why: string | null;
}

export interface StoredPair<Trials> {
  caseFolder: string;
  caseDigest: string;
  outcome: "win" | "loss" | "tie";
  trials: Trials;
}

const EXPERIMENT = "(SELECT id FROM experiments WHERE learning_id = :id AND text = :text)";

/** Null if this text of the learning was never tried. */
export function findExperiment(store: Store, { id, text }: LearningText): ExperimentRecord | null {
  const record = store
    .sql<Omit<ExperimentRecord, "eValue" | "harmEValue">>(
      `SELECT total(outcome = 'win') AS wins, total(outcome = 'loss') AS losses, total(outcome = 'tie') AS ties,
         threshold, verdict, why
       FROM experiments LEFT JOIN experiment_pairs ON experiment_id = id
       WHERE learning_id = ? AND text = ? GROUP BY id`,
    )
    .get(id, text);
  return record ? { ...record, eValue: eValue(record), harmEValue: harmEValue(record) } : null;
}

export function nextThreshold(store: Store, project: string): number {
  const count = store.sql<number>("SELECT count FROM experiment_counts WHERE project = ?").pluck().get(project);
  return promotionThreshold((count ?? 0) + 1);
}

/** The first pair opens the experiment, and fixes its threshold. */
export function recordExperimentPair<Trials>(
  store: Store,
  project: string,
  { id, text }: LearningText,
  pair: StoredPair<Trials>,
) {
  store.write(() => {
    const opened = store
      .sql("INSERT OR IGNORE INTO experiments (learning_id, text, threshold) VALUES (?, ?, ?)")
      .run(id, text, nextThreshold(store, project));
    if (opened.changes)
      store.sql("INSERT INTO experiment_counts VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1").run(project);

    store
      .sql(`INSERT OR IGNORE INTO experiment_pairs VALUES (${EXPERIMENT}, :caseFolder, :caseDigest, :outcome, :trials)`)
      .run({ ...pair, id, text, trials: JSON.stringify(pair.trials) });
  });
}

export function listExperimentPairs<Trials>(store: Store, { id, text }: LearningText): StoredPair<Trials>[] {
  return store
    .sql<StoredPair<string>>(
      `SELECT case_folder AS caseFolder, case_digest AS caseDigest, outcome, trials FROM experiment_pairs
       WHERE experiment_id = ${EXPERIMENT} ORDER BY rowid`,
    )
    .all({ id, text })
    .map((pair) => ({ ...pair, trials: JSON.parse(pair.trials) }));
}

export function recordExperimentVerdict(
  store: Store,
  { id, text }: LearningText,
  verdict: ExperimentVerdict,
  why: string,
): void {
  const sql = `UPDATE experiments SET verdict = :verdict, why = :why WHERE id = ${EXPERIMENT}`;
  store.sql(sql).run({ id, text, verdict, why });
}

/** The project's own and shared learnings that are not retired, oldest first. */
export const listUnretiredLearnings = (store: Store, project: string) =>
  selectLearnings(
    store,
    "learnings WHERE (project = ? OR project IS NULL) AND state != 'retired' ORDER BY id",
    project,
  );

export const listSourceGoals = (store: Store, id: number) =>
  store.sql<number>("SELECT goal_id FROM learning_givers WHERE learning_id = ?").pluck().all(id);

export const listTextsLearnedFrom = (store: Store, goalId: number) =>
  store
    .sql<string>("SELECT text FROM learning_givers JOIN learnings ON id = learning_id WHERE goal_id = ?")
    .pluck()
    .all(goalId);

export const isUserOwned = (store: Store, id: number) =>
  Boolean(store.sql("SELECT 1 FROM learnings WHERE id = ? AND (is_users OR pinned)").get(id));

export const wasStudied = (store: Store, goalId: number) =>
  Boolean(store.sql("SELECT 1 FROM studied_goals WHERE goal_id = ?").get(goalId));

export function markStudied(store: Store, goalId: number): void {
  store.sql("INSERT OR IGNORE INTO studied_goals VALUES (?)").run(goalId);
}
