export const FLEET = `
  CREATE TABLE fleet_workers (
    id     TEXT PRIMARY KEY,
    worker TEXT NOT NULL
  ) STRICT;
`;
