export const NOTICES = `
  -- How far the event log has been read for notices. It has no row while nobody is to be notified.
  CREATE TABLE notice_cursor (
    id  INTEGER PRIMARY KEY CHECK (id = 1),
    seq INTEGER NOT NULL
  ) STRICT;

  -- A row with no target is still to be addressed, and one with no next_at was given up.
  CREATE TABLE notices (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    target  TEXT,
    notice  TEXT NOT NULL,
    tries   INTEGER NOT NULL DEFAULT 0,
    next_at INTEGER,
    error   TEXT
  ) STRICT;
  CREATE INDEX notices_due ON notices (target, next_at);

  CREATE TABLE pull_requests (
    goal_id INTEGER PRIMARY KEY REFERENCES goals ON DELETE CASCADE,
    status  TEXT NOT NULL,
    url     TEXT,
    branch  TEXT,
    base    TEXT,
    error   TEXT,
    tries   INTEGER NOT NULL DEFAULT 0,
    next_at INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX pull_requests_pending ON pull_requests (next_at) WHERE status = 'pending';
`;
