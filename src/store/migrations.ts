/** Entry n takes the database from version n to n + 1. Released entries never change. */
export const MIGRATIONS = [
  `
  CREATE TABLE goals (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    project     TEXT NOT NULL,
    text        TEXT NOT NULL,
    priority    INTEGER NOT NULL,
    status      TEXT NOT NULL DEFAULT 'queued',
    reason      TEXT,
    message     TEXT NOT NULL DEFAULT '',
    lease       INTEGER NOT NULL DEFAULT 0,
    elapsed_ms  INTEGER NOT NULL DEFAULT 0,
    created_at  INTEGER NOT NULL,
    started_at  INTEGER,
    finished_at INTEGER,
    result      TEXT,
    review      TEXT,
    spec        TEXT NOT NULL
  ) STRICT;
  CREATE INDEX goals_waiting ON goals (priority DESC, id) WHERE status = 'queued';
  CREATE INDEX goals_running ON goals (project) WHERE status = 'running';

  CREATE TABLE checkpoints (
    goal_id INTEGER NOT NULL REFERENCES goals ON DELETE CASCADE,
    key     TEXT NOT NULL,
    step    INTEGER NOT NULL,
    value   TEXT NOT NULL,
    PRIMARY KEY (goal_id, key, step)
  ) STRICT;

  CREATE TABLE events (
    seq     INTEGER PRIMARY KEY,
    goal_id INTEGER NOT NULL REFERENCES goals ON DELETE CASCADE,
    time    INTEGER NOT NULL,
    type    TEXT NOT NULL,
    data    TEXT NOT NULL
  ) STRICT;
  CREATE INDEX events_of_goal ON events (goal_id);

  CREATE TABLE model_calls (
    goal_id           INTEGER NOT NULL REFERENCES goals ON DELETE CASCADE,
    time              INTEGER NOT NULL,
    model             TEXT NOT NULL,
    input_tokens      INTEGER NOT NULL,
    output_tokens     INTEGER NOT NULL,
    cache_read_tokens INTEGER NOT NULL,
    cost_usd          REAL,
    estimated         INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX model_calls_of_goal ON model_calls (goal_id);

  CREATE TABLE check_results (
    key    TEXT PRIMARY KEY,
    time   INTEGER NOT NULL,
    result TEXT NOT NULL
  ) STRICT;
  CREATE INDEX check_results_by_age ON check_results (time);

  CREATE TABLE own_checks (
    project TEXT NOT NULL,
    time    INTEGER NOT NULL,
    passed  INTEGER NOT NULL,
    result  TEXT NOT NULL
  ) STRICT;
  `,
];
