export const TRANSCRIPTS = `
  CREATE TABLE transcript_turns (
    id           INTEGER PRIMARY KEY,
    goal_id      INTEGER NOT NULL REFERENCES goals ON DELETE CASCADE,
    conversation TEXT NOT NULL,
    turn         TEXT NOT NULL
  ) STRICT;
  CREATE INDEX transcript_turns_of_goal ON transcript_turns (goal_id);

  -- These are apart from eval_trials, because they are large and expire.
  CREATE TABLE eval_trial_details (
    run_id    INTEGER NOT NULL REFERENCES eval_runs ON DELETE CASCADE,
    case_name TEXT NOT NULL,
    repeat    INTEGER NOT NULL,
    saved_at  INTEGER NOT NULL,
    details   TEXT NOT NULL,
    PRIMARY KEY (run_id, case_name, repeat)
  ) STRICT;
`;
