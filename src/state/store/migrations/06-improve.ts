export const IMPROVE = `
  CREATE TABLE experiments (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    learning_id INTEGER NOT NULL REFERENCES learnings ON DELETE CASCADE,
    text        TEXT NOT NULL,
    threshold   INTEGER NOT NULL,
    verdict     TEXT,
    why         TEXT,
    UNIQUE (learning_id, text)
  ) STRICT;

  CREATE TABLE experiment_pairs (
    experiment_id INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
    case_folder   TEXT NOT NULL,
    case_digest   TEXT NOT NULL,
    outcome       TEXT NOT NULL,
    trials        TEXT NOT NULL
  ) STRICT;
  CREATE INDEX pairs_of_experiment ON experiment_pairs (experiment_id);
  CREATE UNIQUE INDEX one_say_for_each_case ON experiment_pairs (experiment_id, case_digest) WHERE outcome != 'tie';

  -- Apart from the experiments, so that forgetting a learning does not lower the next one's threshold.
  CREATE TABLE experiment_counts (project TEXT PRIMARY KEY, count INTEGER NOT NULL) STRICT;

  CREATE TABLE studied_goals (goal_id INTEGER PRIMARY KEY REFERENCES goals ON DELETE CASCADE) STRICT;

  CREATE INDEX slots_unfinished ON slots (time) WHERE outcome IN ('queued', 'running');
`;
