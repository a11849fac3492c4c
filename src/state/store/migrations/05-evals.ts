export const EVALS = `
  CREATE TABLE eval_runs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    suite       TEXT NOT NULL,
    label       TEXT NOT NULL,
    setup       TEXT NOT NULL,
    started_at  INTEGER NOT NULL,
    is_complete INTEGER NOT NULL DEFAULT 0,
    summary     TEXT,
    gate        TEXT
  ) STRICT;

  CREATE TABLE eval_trials (
    run_id    INTEGER NOT NULL REFERENCES eval_runs ON DELETE CASCADE,
    case_name TEXT NOT NULL,
    repeat    INTEGER NOT NULL,
    trial     TEXT NOT NULL,
    PRIMARY KEY (run_id, case_name, repeat)
  ) STRICT;
`;
