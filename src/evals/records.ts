import { toIsoTime } from "../base/units.ts";
import type { Store } from "../state/store/store.ts";
import type { EvalSummary } from "./summary.ts";
import type { Trial, TrialDetails } from "./trial.ts";

export interface EvalRunRecord {
  id: number;
  /** The suite's folder. */
  suite: string;
  /** The model or variant. */
  label: string;
  startedAt: string;
  complete: boolean;
  /** Null for a run that was interrupted. */
  summary: EvalSummary | null;
  /** The gate's verdict, if the run was gated. */
  gate: { verdict: string; messages: string[]; baselinePassRate: number | null } | null;
}

export function startRun(store: Store, run: { suite: string; label: string; setup: string }): number {
  const sql = "INSERT INTO eval_runs (suite, label, setup, started_at) VALUES (:suite, :label, :setup, :now)";
  return Number(store.sql(sql).run({ ...run, now: Date.now() }).lastInsertRowid);
}

/** The latest run of this suite with the same variant, model and version of goald. */
export function findLatestRun(store: Store, run: { suite: string; setup: string }) {
  const sql = "SELECT id, is_complete AS complete FROM eval_runs WHERE suite = ? AND setup = ? ORDER BY id DESC";
  return store.sql<{ id: number; complete: number }>(sql).get(run.suite, run.setup);
}

export function saveTrial(
  store: Store,
  runId: number,
  repeat: number,
  trial: Trial,
  details: Partial<TrialDetails>,
): void {
  const key = [runId, trial.case, repeat];
  store.write(() => {
    store.sql("REPLACE INTO eval_trials VALUES (?, ?, ?, ?)").run(...key, JSON.stringify(trial));
    store
      .sql("REPLACE INTO eval_trial_details VALUES (?, ?, ?, ?, ?)")
      .run(...key, Date.now(), JSON.stringify(details));
  });
}

/** Undefined after garbage collection, and for a run of 0.1.0. A trial that never had a goal has no fields. */
export function findTrialDetails(
  store: Store,
  runId: number,
  name: string,
  repeat: number,
): Partial<TrialDetails> | undefined {
  const sql = "SELECT details FROM eval_trial_details WHERE run_id = ? AND case_name = ? AND repeat = ?";
  const json = store.sql<string>(sql).pluck().get(runId, name, repeat);
  return json ? JSON.parse(json) : undefined;
}

export const listTrials = (store: Store, runId: number) =>
  store
    .sql<{ repeat: number; trial: string }>("SELECT repeat, trial FROM eval_trials WHERE run_id = ?")
    .all(runId)
    .map(({ repeat, trial }) => ({ repeat, trial: JSON.parse(trial) as Trial }));

export function endRun(store: Store, runId: number, summary: EvalSummary, complete: boolean): void {
  const sql = "UPDATE eval_runs SET summary = ?, is_complete = ? WHERE id = ?";
  store.sql(sql).run(JSON.stringify(summary), Number(complete), runId);
}

export function saveGateVerdict(store: Store, runId: number, gate: EvalRunRecord["gate"]): void {
  store.sql("UPDATE eval_runs SET gate = ? WHERE id = ?").run(JSON.stringify(gate), runId);
}

/** Newest first. */
export function listRuns(store: Store, limit: number, onlyId?: number): EvalRunRecord[] {
  type Row = Pick<EvalRunRecord, "id" | "suite" | "label"> & Record<"time" | "complete", number>;
  return store
    .sql<Row & Record<"summary" | "gate", string | null>>(
      `SELECT id, suite, label, started_at AS time, is_complete AS complete, summary, gate FROM eval_runs
       WHERE id = coalesce(?, id) ORDER BY id DESC LIMIT ?`,
    )
    .all(onlyId, limit)
    .map(({ time, complete, summary, gate, ...row }) => ({
      ...row,
      startedAt: toIsoTime(time),
      complete: Boolean(complete),
      summary: JSON.parse(summary ?? "null"),
      gate: JSON.parse(gate ?? "null"),
    }));
}
