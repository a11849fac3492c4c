// A trial that is interrupted leaves no row, and one that is run again replaces its row. The run keeps the totals.
export const EVAL_SPENDING = `
  ALTER TABLE eval_runs ADD COLUMN tokens INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE eval_runs ADD COLUMN cost_usd REAL DEFAULT 0;
  ALTER TABLE eval_runs ADD COLUMN against_cap_usd REAL NOT NULL DEFAULT 0;
  UPDATE eval_runs SET (tokens, cost_usd, against_cap_usd) = (
    SELECT coalesce(sum(trial ->> 'tokens'), 0),
      iif(count(*) = count(trial ->> 'costUsd'), total(trial ->> 'costUsd'), NULL),
      total(trial ->> 'costUsd')
    FROM eval_trials WHERE run_id = eval_runs.id);
`;
