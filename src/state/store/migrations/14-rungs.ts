const COUNTS = `done failed cancelled already_met first_try discarded attempts elapsed_ms tokens cost_micros unpriced
  exact pattern learned`.split(/\s+/);

// Earlier goals have no rung, and are summed under the empty name.
export const OUTCOME_RUNGS = `
  ALTER TABLE outcomes ADD COLUMN rung TEXT NOT NULL DEFAULT '';

  DROP VIEW outcome_facets;
  CREATE VIEW outcome_facets AS
    SELECT 'memory' AS facet, memory AS name, * FROM outcomes
    UNION ALL SELECT 'team', team, * FROM outcomes
    UNION ALL SELECT 'model', model, * FROM outcomes
    UNION ALL SELECT 'rung', rung, * FROM outcomes
    UNION ALL SELECT 'tag', coalesce(tag.value, ''), outcomes.* FROM outcomes LEFT JOIN json_each(tags) AS tag;

  INSERT INTO outcome_days (facet, name, day, project, ${COUNTS.join(", ")})
  SELECT 'rung', '', day, project, ${COUNTS.map((column) => `sum(${column})`).join(", ")}
  FROM outcome_days WHERE facet = 'memory' GROUP BY day, project;
`;
