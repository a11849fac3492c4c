export const REUSE = `
  CREATE TABLE rules (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    project        TEXT NOT NULL,
    key            TEXT NOT NULL,
    rule           TEXT NOT NULL,
    state          TEXT NOT NULL,
    source_goal_id INTEGER NOT NULL,
    created_at     INTEGER NOT NULL,
    UNIQUE (project, key)
  ) STRICT;

  CREATE TABLE rule_uses (
    goal_id  INTEGER NOT NULL,
    rule_id  INTEGER NOT NULL REFERENCES rules ON DELETE CASCADE,
    findings INTEGER NOT NULL,
    PRIMARY KEY (goal_id, rule_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX rule_uses_by_rule ON rule_uses (rule_id);

  CREATE TABLE examples (
    goal_id    INTEGER PRIMARY KEY,
    project    TEXT NOT NULL,
    is_kept    INTEGER NOT NULL DEFAULT 0,
    start_tree TEXT NOT NULL,
    terms      TEXT NOT NULL,
    example    TEXT NOT NULL
  ) STRICT;
  CREATE INDEX examples_by_project ON examples (project);

  CREATE TABLE pending_reflections (goal_id INTEGER PRIMARY KEY REFERENCES goals ON DELETE CASCADE, why TEXT NOT NULL) STRICT;
  CREATE TABLE studied_corrections (goal_id INTEGER PRIMARY KEY REFERENCES goals ON DELETE CASCADE) STRICT;
  ALTER TABLE learnings ADD COLUMN environment TEXT;

  ALTER TABLE outcomes ADD COLUMN rule_findings INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE outcomes ADD COLUMN examples INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE outcome_days ADD COLUMN rule_findings INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE outcome_days ADD COLUMN examples INTEGER NOT NULL DEFAULT 0;
`;
