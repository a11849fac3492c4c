export const CACHE = `
  CREATE TABLE cache_entries (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    layer     TEXT NOT NULL,
    key       TEXT NOT NULL UNIQUE,
    project   TEXT NOT NULL,
    situation TEXT,
    goal_id   INTEGER NOT NULL,
    is_kept   INTEGER NOT NULL DEFAULT 0,
    time      INTEGER NOT NULL,
    tokens    INTEGER NOT NULL,
    cost_usd  REAL,
    value     TEXT NOT NULL
  ) STRICT;
  CREATE INDEX cache_entries_by_situation ON cache_entries (situation) WHERE situation IS NOT NULL;
  CREATE INDEX cache_entries_by_age ON cache_entries (time);

  CREATE TABLE cache_uses (
    goal_id    INTEGER NOT NULL REFERENCES goals ON DELETE CASCADE,
    entry_id   INTEGER NOT NULL REFERENCES cache_entries ON DELETE CASCADE,
    attempt    TEXT NOT NULL,
    was_served INTEGER NOT NULL,
    PRIMARY KEY (goal_id, entry_id, attempt)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX cache_uses_of_entry ON cache_uses (entry_id);

  CREATE VIRTUAL TABLE cache_plans USING fts5 (project, terms, content = '', contentless_delete = 1);

  CREATE TABLE cache_totals (
    layer        TEXT PRIMARY KEY,
    bytes        INTEGER NOT NULL DEFAULT 0,
    lookups      INTEGER NOT NULL DEFAULT 0,
    hits         INTEGER NOT NULL DEFAULT 0,
    rejected     INTEGER NOT NULL DEFAULT 0,
    saved_tokens INTEGER NOT NULL DEFAULT 0,
    saved_cost   REAL NOT NULL DEFAULT 0,
    unpriced     INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  INSERT INTO cache_totals (layer) VALUES ('exact'), ('pattern'), ('learned');

  CREATE TRIGGER cache_entry_added AFTER INSERT ON cache_entries BEGIN
    UPDATE cache_totals SET bytes = bytes + octet_length(new.value) WHERE layer = new.layer;
  END;
  CREATE TRIGGER cache_entry_removed AFTER DELETE ON cache_entries BEGIN
    UPDATE cache_totals SET bytes = bytes - octet_length(old.value) WHERE layer = old.layer;
    DELETE FROM cache_plans WHERE rowid = old.id AND old.layer = 'pattern';
  END;
`;
