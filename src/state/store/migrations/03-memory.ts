export const MEMORY = `
  CREATE TABLE learnings (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    key            TEXT NOT NULL,
    text           TEXT NOT NULL,
    tags           TEXT NOT NULL,
    triggers       TEXT NOT NULL,
    scope          TEXT NOT NULL,
    project        TEXT,
    team           TEXT,
    pinned         INTEGER NOT NULL DEFAULT 0,
    state          TEXT NOT NULL,
    source         TEXT NOT NULL,
    source_goal_id INTEGER,
    home           TEXT NOT NULL,
    is_users       INTEGER NOT NULL DEFAULT 0,
    version        INTEGER NOT NULL DEFAULT 1,
    created_at     INTEGER NOT NULL,
    updated_at     INTEGER NOT NULL,
    audience       TEXT NOT NULL DEFAULT '',
    marks          TEXT NOT NULL DEFAULT '',
    terms          TEXT NOT NULL DEFAULT ''
  ) STRICT;
  CREATE UNIQUE INDEX learnings_by_key ON learnings (home, key);
  CREATE INDEX learnings_by_project ON learnings (project, marks);
  CREATE INDEX learnings_offered ON learnings (marks) WHERE scope != 'project' AND project IS NOT NULL;
  CREATE INDEX learnings_by_audience ON learnings (audience, pinned);

  CREATE VIRTUAL TABLE learning_terms USING fts5 (terms, content = '', contentless_delete = 1, tokenize = 'ascii');

  CREATE TABLE learning_cues (
    audience    TEXT NOT NULL,
    cue         TEXT NOT NULL,
    learning_id INTEGER NOT NULL REFERENCES learnings ON DELETE CASCADE,
    PRIMARY KEY (audience, cue, learning_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX learning_cues_by_learning ON learning_cues (learning_id);

  CREATE TABLE learning_versions (
    learning_id INTEGER NOT NULL REFERENCES learnings ON DELETE CASCADE,
    version     INTEGER NOT NULL,
    previous    INTEGER,
    time        INTEGER NOT NULL,
    why         TEXT NOT NULL,
    content     TEXT NOT NULL,
    PRIMARY KEY (learning_id, version)
  ) STRICT;

  CREATE TABLE learning_givers (
    learning_id INTEGER NOT NULL REFERENCES learnings ON DELETE CASCADE,
    goal_id     INTEGER NOT NULL,
    PRIMARY KEY (learning_id, goal_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX learning_givers_by_goal ON learning_givers (goal_id);

  CREATE TABLE tombstones (
    project TEXT NOT NULL,
    key     TEXT NOT NULL,
    marks   TEXT NOT NULL,
    digests TEXT NOT NULL,
    PRIMARY KEY (project, marks, key, digests)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE exposures (
    goal_id     INTEGER NOT NULL,
    attempt     TEXT NOT NULL,
    learning_id INTEGER NOT NULL REFERENCES learnings ON DELETE CASCADE,
    is_accepted INTEGER,
    PRIMARY KEY (goal_id, attempt, learning_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX exposures_by_learning ON exposures (learning_id, is_accepted);

  CREATE TABLE learning_lines (
    project     TEXT NOT NULL,
    file        TEXT NOT NULL,
    key         TEXT NOT NULL,
    learning_id INTEGER NOT NULL,
    in_file     TEXT NOT NULL,
    PRIMARY KEY (project, file, key)
  ) STRICT, WITHOUT ROWID;
`;
