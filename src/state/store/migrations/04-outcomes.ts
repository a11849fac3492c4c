const COUNTS = `
    done        INTEGER NOT NULL,
    failed      INTEGER NOT NULL,
    cancelled   INTEGER NOT NULL,
    already_met INTEGER NOT NULL,
    first_try   INTEGER NOT NULL,
    discarded   INTEGER NOT NULL,
    attempts    INTEGER NOT NULL,
    elapsed_ms  INTEGER NOT NULL,
    tokens      INTEGER NOT NULL,
    cost_micros INTEGER NOT NULL,
    unpriced    INTEGER NOT NULL,
    exact       INTEGER NOT NULL,
    pattern     INTEGER NOT NULL,
    learned     INTEGER NOT NULL`;

// A goal that has ended has one row in `outcomes`. `outcome_facets` lists that row under each of its names ('' for
// none), and `outcome_days` holds the sums of that view, so that reading a year does not read its goals.
export const OUTCOMES = `
  CREATE TABLE outcomes (
    goal_id     INTEGER PRIMARY KEY,
    ended_at    INTEGER NOT NULL,
    day         INTEGER NOT NULL,
    project     TEXT NOT NULL,
    memory      TEXT NOT NULL,
    team        TEXT NOT NULL,
    model       TEXT NOT NULL,
    tags        TEXT NOT NULL,${COUNTS}
  ) STRICT;
  CREATE INDEX outcomes_by_day ON outcomes (day);

  CREATE VIEW outcome_facets AS
    SELECT 'memory' AS facet, memory AS name, * FROM outcomes
    UNION ALL SELECT 'team', team, * FROM outcomes
    UNION ALL SELECT 'model', model, * FROM outcomes
    UNION ALL SELECT 'tag', coalesce(tag.value, ''), outcomes.* FROM outcomes LEFT JOIN json_each(tags) AS tag;

  CREATE TABLE outcome_days (
    facet       TEXT NOT NULL,
    name        TEXT NOT NULL,
    day         INTEGER NOT NULL,
    project     TEXT NOT NULL,${COUNTS},
    PRIMARY KEY (facet, name, day, project)
  ) STRICT, WITHOUT ROWID;
`;
