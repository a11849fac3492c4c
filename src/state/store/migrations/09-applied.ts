// A review is cleared when its goal is queued again, but what was applied is still in the user's files.
export const APPLIED = `
  ALTER TABLE goals ADD COLUMN applied TEXT;
  UPDATE goals SET
    applied = json_object('from', review ->> 'from', 'to', review ->> 'to', 'commit', result ->> 'commit'),
    review = json_object('action', 'applied')
  WHERE review ->> 'action' = 'applied';
`;
