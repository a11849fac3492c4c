export const SPENDING = `
  -- What the caps count for a call whose real cost is not known.
  ALTER TABLE model_calls ADD COLUMN assumed_usd REAL NOT NULL DEFAULT 0;
  ALTER TABLE model_calls ADD COLUMN answered INTEGER NOT NULL DEFAULT 1;

  -- Calls in flight, as they are to be booked if their process dies.
  CREATE TABLE open_calls (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    goal_id INTEGER,
    time    INTEGER NOT NULL,
    role    TEXT NOT NULL,
    model   TEXT NOT NULL,
    usage   TEXT NOT NULL
  ) STRICT;

  ALTER TABLE provider_pauses ADD COLUMN failed_connections INTEGER NOT NULL DEFAULT 0;
`;
