// Every index and every AUTOINCREMENT is one more page to sync in each commit that touches it.
export const QUEUE = `
  CREATE TABLE projects (
    root TEXT PRIMARY KEY,
    turn INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE goals (
    id          INTEGER PRIMARY KEY,
    project     TEXT NOT NULL,
    text        TEXT NOT NULL,
    priority    INTEGER NOT NULL,
    key         TEXT,
    after_id    INTEGER,
    schedule_id INTEGER,
    status      TEXT NOT NULL DEFAULT 'queued',
    reason      TEXT,
    message     TEXT NOT NULL DEFAULT '',
    resume_at   INTEGER,
    lease       INTEGER NOT NULL DEFAULT 0,
    lease_until INTEGER,
    crashes     INTEGER NOT NULL DEFAULT 0,
    elapsed_ms  INTEGER NOT NULL DEFAULT 0,
    created_at  INTEGER NOT NULL,
    started_at  INTEGER,
    finished_at INTEGER,
    pruned      INTEGER NOT NULL DEFAULT 0,
    notes       TEXT NOT NULL DEFAULT '[]',
    review      TEXT,
    result      TEXT,
    spec        TEXT NOT NULL
  ) STRICT;
  CREATE INDEX goals_ready ON goals (project, priority DESC, id) WHERE status = 'queued' AND reason IS NULL;
  CREATE INDEX goals_waiting ON goals (project) WHERE status = 'queued' AND reason IS NOT NULL;
  CREATE INDEX goals_running ON goals (project) WHERE status = 'running';
  CREATE INDEX goals_open ON goals (status, id) WHERE status IN ('blocked', 'failed') AND review IS NULL AND NOT pruned;
  CREATE INDEX goals_unreviewed ON goals (id)
    WHERE status = 'done' AND review IS NULL AND result ->> '$.commit' IS NOT NULL;
  CREATE INDEX goals_by_status ON goals (status) WHERE status NOT IN ('queued', 'running');
  CREATE INDEX goals_paused ON goals (resume_at) WHERE resume_at IS NOT NULL;
  CREATE INDEX goals_chained ON goals (after_id) WHERE after_id IS NOT NULL;
  CREATE INDEX goals_scheduled ON goals (schedule_id) WHERE schedule_id IS NOT NULL;
  CREATE UNIQUE INDEX goals_by_key ON goals (project, key) WHERE key IS NOT NULL;

  CREATE VIRTUAL TABLE goal_words USING fts5 (words, content = '', tokenize = 'unicode61 remove_diacritics 2');

  CREATE TABLE checkpoints (
    goal_id INTEGER NOT NULL REFERENCES goals ON DELETE CASCADE,
    key     TEXT NOT NULL,
    step    INTEGER NOT NULL,
    value   TEXT NOT NULL,
    PRIMARY KEY (goal_id, key, step)
  ) STRICT;

  CREATE TABLE approvals (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    goal_id    INTEGER NOT NULL REFERENCES goals ON DELETE CASCADE,
    binding    TEXT NOT NULL,
    status     TEXT NOT NULL DEFAULT 'pending',
    reason     TEXT,
    used       INTEGER NOT NULL DEFAULT 0,
    expires_at INTEGER NOT NULL,
    proposal   TEXT NOT NULL
  ) STRICT;
  CREATE INDEX approvals_of_goal ON approvals (goal_id);

  CREATE TABLE provider_pauses (
    provider TEXT PRIMARY KEY,
    until    INTEGER NOT NULL,
    faults   INTEGER NOT NULL,
    why      TEXT NOT NULL
  ) STRICT;

  CREATE TABLE events (
    seq     INTEGER PRIMARY KEY,
    goal_id INTEGER REFERENCES goals ON DELETE CASCADE,
    time    INTEGER NOT NULL,
    type    TEXT NOT NULL,
    data    TEXT NOT NULL
  ) STRICT;
  CREATE INDEX events_of_goal ON events (goal_id);

  CREATE TABLE model_calls (
    id                INTEGER PRIMARY KEY,
    goal_id           INTEGER REFERENCES goals ON DELETE CASCADE,
    time              INTEGER NOT NULL,
    role              TEXT NOT NULL,
    model             TEXT NOT NULL,
    input_tokens      INTEGER NOT NULL,
    output_tokens     INTEGER NOT NULL,
    cache_read_tokens INTEGER NOT NULL,
    cost_usd          REAL,
    estimated         INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX model_calls_of_goal ON model_calls (goal_id);
  CREATE INDEX model_calls_by_time ON model_calls (time);

  CREATE TABLE check_results (
    key    TEXT PRIMARY KEY,
    time   INTEGER NOT NULL,
    result TEXT NOT NULL
  ) STRICT;
  CREATE INDEX check_results_by_age ON check_results (time);

  CREATE TABLE team_records (
    team     TEXT PRIMARY KEY,
    attempts INTEGER NOT NULL,
    accepted INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE own_checks (
    project TEXT NOT NULL,
    time    INTEGER NOT NULL,
    passed  INTEGER NOT NULL,
    result  TEXT NOT NULL
  ) STRICT;

  CREATE TABLE schedules (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    project      TEXT NOT NULL,
    file         TEXT,
    expression   TEXT NOT NULL,
    timezone     TEXT NOT NULL,
    missed       TEXT NOT NULL,
    next_at      INTEGER,
    paused_why   TEXT,
    active_since INTEGER NOT NULL,
    template     TEXT NOT NULL,
    UNIQUE (project, file)
  ) STRICT;

  CREATE TABLE slots (
    schedule_id INTEGER NOT NULL REFERENCES schedules ON DELETE CASCADE,
    time        INTEGER NOT NULL,
    outcome     TEXT NOT NULL,
    reason      TEXT,
    goal_id     INTEGER,
    PRIMARY KEY (schedule_id, time)
  ) STRICT;
`;
