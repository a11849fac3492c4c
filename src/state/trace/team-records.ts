import type { Store } from "../store/store.ts";

export interface TeamRecord {
  attempts: number;
  accepted: number;
}

export function recordTeamAttempt(store: Store, team: string, isAccepted: boolean): void {
  store
    .sql(
      `INSERT INTO team_records (team, attempts, accepted) VALUES (?, 1, ?)
       ON CONFLICT (team) DO UPDATE SET attempts = attempts + 1, accepted = accepted + excluded.accepted`,
    )
    .run(team, Number(isAccepted));
}

export function readTeamRecord(store: Store, team: string): TeamRecord {
  const sql = "SELECT attempts, accepted FROM team_records WHERE team = ?";
  return store.sql<TeamRecord>(sql).get(team) ?? { attempts: 0, accepted: 0 };
}
