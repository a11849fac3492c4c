import type { Store } from "../store/store.ts";
import { toDayNumber } from "./calendar.ts";
import { COUNT_COLUMNS } from "./counts.ts";

// Records the outcomes of goals for the statistics. Call these functions in the transaction that changes the goal.

const COLUMNS = Object.values(COUNT_COLUMNS);

// Whether the goal or one of its teams used an outside agent. Such an agent reports no spending.
const IS_OUTSIDE = `spec ->> '$.request.executor' IS NOT NULL OR EXISTS (
  SELECT 1 FROM json_each(spec, '$.teams') AS team WHERE team.value ->> 'executor' IS NOT NULL AND team.value ->> 'name' IN (
    SELECT result ->> '$.team' UNION ALL SELECT subtask.value ->> 'team' FROM json_each(result, '$.subtasks') AS subtask))`;

// The model that did the work. A goal can use several, through teams, fallbacks or retries, and then counts as "a + b".
const MODEL = `coalesce(
  (SELECT replace(group_concat(DISTINCT model ORDER BY model), ',', ' + ') FROM model_calls WHERE goal_id = :id AND role = 'worker'),
  iif(is_outside OR spec ->> '$.request.run' IS NOT NULL, NULL, spec ->> '$.model.spec'),
  '')`;

const RECORD = `
  INSERT INTO outcomes (
    goal_id, ended_at, day, project, memory, team, model, rung, tags,
    done, failed, cancelled, already_met, first_try, discarded,
    attempts, elapsed_ms, tokens, cost_micros, unpriced, exact, pattern, learned, rule_findings, examples)
  SELECT id, :endedAt, :day, project,
    coalesce(result ->> '$.memory', ''),
    coalesce(result ->> '$.team', ''),
    ${MODEL},
    coalesce(result ->> '$.rung', ''),
    (SELECT json_group_array(DISTINCT value) FROM json_each(spec, '$.request.tags')),
    status = 'done' AND NOT was_met, status = 'failed' OR reason IS 'no_progress', status = 'cancelled', was_met,
    status = 'done' AND NOT was_met AND coalesce(result ->> '$.rejections', 0) = 0, 0,
    attempts, iif(was_met, 0, elapsed_ms), tokens, round(cost * 1e6),
    unpriced_calls > 0 OR (is_outside AND attempts > 0),
    coalesce(result ->> '$.cache.exact', 0),
    coalesce(result ->> '$.cache.pattern', 0),
    coalesce(result ->> '$.cache.learned', 0),
    coalesce(result ->> '$.ruleFindings', 0),
    coalesce(json_array_length(result, '$.examples'), 0)
  FROM (
    SELECT *, reason IS 'already_met' AS was_met, (${IS_OUTSIDE}) AS is_outside,
      coalesce(result ->> '$.attempts', 0) AS attempts
    FROM goals WHERE id = :id
      -- A refresh that needed no attempt is no new work, and would only raise the rates.
      AND NOT (spec ->> '$.revision.kind' IS 'refresh' AND attempts = 0)
  ), (
    SELECT total(input_tokens + output_tokens) AS tokens, total(cost_usd) AS cost,
      count(*) - count(cost_usd) AS unpriced_calls
    FROM model_calls WHERE goal_id = :id
  )`;

const ROLL_UP = `
  INSERT INTO outcome_days (facet, name, day, project, ${COLUMNS.join(", ")})
  SELECT facet, name, day, project, ${COLUMNS.map((column) => `:sign * ${column}`).join(", ")}
  FROM outcome_facets WHERE goal_id = :id
  ON CONFLICT DO UPDATE SET ${COLUMNS.map((column) => `${column} = ${column} + excluded.${column}`).join(", ")}`;

/** Adds a goal's outcome to the sums of its day, or takes it out of them. */
const rollUp = (store: Store, id: number, sign: 1 | -1) => store.sql(ROLL_UP).run({ id, sign });

const isCounted = (store: Store, id: number) => Boolean(store.sql("SELECT 1 FROM outcomes WHERE goal_id = ?").get(id));

/**
 * Records the outcome of a goal that has ended, with its usage over all rounds. Does nothing if one is recorded
 * already.
 */
export function recordOutcome(store: Store, id: number, endedAt: number): void {
  if (isCounted(store, id)) return;

  store.sql(RECORD).run({ id, endedAt, day: toDayNumber(endedAt) });
  rollUp(store, id, 1);
}

/** Removes a goal's recorded outcome, if it has one. */
export function withdrawOutcome(store: Store, id: number): void {
  if (!isCounted(store, id)) return;

  rollUp(store, id, -1);
  store.sql("DELETE FROM outcomes WHERE goal_id = ?").run(id);
}

/** Records whether the user discarded the result of a done goal. */
export function markDiscarded(store: Store, id: number, isDiscarded: boolean): void {
  rollUp(store, id, -1);
  store.sql("UPDATE outcomes SET discarded = done AND ? WHERE goal_id = ?").run(Number(isDiscarded), id);
  rollUp(store, id, 1);
}

/** Records how a goal's pull request ended. Null means that it was reopened. */
export function markPullRequestEnd(store: Store, goalId: number, end: "merged" | "closed" | null): void {
  // A pull request counts once, under the first goal of its change.
  const id = store.sql<number>("SELECT coalesce(original_id, id) FROM goals WHERE id = ?").pluck().get(goalId) ?? 0;
  rollUp(store, id, -1);
  store
    .sql("UPDATE outcomes SET merged = :end IS 'merged', closed = :end IS 'closed' WHERE goal_id = :id")
    .run({ end, id });
  rollUp(store, id, 1);
}
