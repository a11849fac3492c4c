export const REVISIONS = `
  ALTER TABLE goals ADD COLUMN revises_id INTEGER;
  ALTER TABLE goals ADD COLUMN original_id INTEGER;
  CREATE INDEX goals_revisions ON goals (original_id) WHERE original_id IS NOT NULL;
  CREATE INDEX goals_answered ON goals (finished_at)
    WHERE status = 'done' AND review IS NULL AND result ->> '$.answer' IS NOT NULL;

  ALTER TABLE pull_requests ADD COLUMN remote TEXT;
  ALTER TABLE pull_requests ADD COLUMN following TEXT;
  CREATE INDEX pull_requests_open ON pull_requests (next_at) WHERE status = 'open';

  CREATE TABLE queued_issues (url TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

  ALTER TABLE outcomes ADD COLUMN merged INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE outcomes ADD COLUMN closed INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE outcome_days ADD COLUMN merged INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE outcome_days ADD COLUMN closed INTEGER NOT NULL DEFAULT 0;
`;
