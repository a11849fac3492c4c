// Three queues behind one shape. Each syncs every commit, and carries the same spec as JSON.
import { join } from "node:path";
import type Database from "better-sqlite3";
import { better, defineQueue } from "plainjob";
import { moveGoal } from "../../src/state/queue/chains.ts";
import { claimGoal } from "../../src/state/queue/claim.ts";
import { enqueueGoal } from "../../src/state/queue/enqueue.ts";
import type { Goal } from "../../src/state/queue/goal.ts";
import { saveResult, writeUnderLease } from "../../src/state/queue/lease.ts";
import { openDatabase } from "../../src/state/store/driver.ts";
import { openStore } from "../../src/state/store/store.ts";

export interface Queue {
  add(): void;
  /** Claims the next in one commit, reads its spec, and completes it in another. */
  take(): void;
  inOneCommit(work: () => void): void;
  /** Leaves the log as short as it is in use. */
  checkpoint(): void;
  close(): void;
}

const CHECKPOINT = "PRAGMA wal_checkpoint(TRUNCATE)";
const SILENT = { error() {}, warn() {}, info() {}, debug() {} };

export function ours(folder: string, { text, spec, result }: Goal): Queue {
  const store = openStore(folder);
  return {
    add: () => enqueueGoal(store, { text, priority: 0, spec }),
    take() {
      const goal = claimGoal(store);
      writeUnderLease(store, goal, 1, () => {
        saveResult(store, goal.id, result);
        moveGoal(store, goal.id, { status: "done", reason: null, message: "" });
      });
    },
    inOneCommit: store.write,
    checkpoint: () => store.sql(CHECKPOINT).get(),
    close: store.close,
  };
}

export function openPlainjob(folder: string) {
  const database = openDatabase(join(folder, "plainjob.db"));
  const queue = defineQueue({ connection: better(database), logger: SILENT });
  // It chooses NORMAL for itself, which can lose a commit in a power cut.
  database.pragma("synchronous = FULL");
  return { database, queue, logger: SILENT };
}

export function plainjob(folder: string, { spec }: Goal): Queue {
  const { database, queue } = openPlainjob(folder);
  return {
    ...databaseMethods(database),
    add: () => queue.add("goal", spec),
    take() {
      const { id } = queue.getAndMarkJobAsProcessing("goal");
      JSON.parse(queue.getJobById(id).data);
      queue.markJobAsDone(id);
    },
    close: queue.close,
  };
}

export function openBare(folder: string) {
  const database = openDatabase(join(folder, "bare.db"));
  database.exec(`
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    CREATE TABLE IF NOT EXISTS jobs (id INTEGER PRIMARY KEY, state INTEGER NOT NULL DEFAULT 0, spec TEXT NOT NULL);
    CREATE INDEX IF NOT EXISTS waiting ON jobs (id) WHERE state = 0`);
  return {
    database,
    insert: database.prepare("INSERT INTO jobs (spec) VALUES (?)"),
    next: database.prepare(
      "UPDATE jobs SET state = 1 WHERE id = (SELECT id FROM jobs WHERE state = 0 ORDER BY id LIMIT 1) RETURNING id, spec",
    ),
  };
}

export function bare(folder: string, { spec }: Goal): Queue {
  const { database, insert, next } = openBare(folder);
  const finish = database.prepare("UPDATE jobs SET state = 2 WHERE id = ?");
  return {
    ...databaseMethods(database),
    add: () => insert.run(JSON.stringify(spec)),
    take() {
      const job = next.get();
      JSON.parse(job.spec);
      finish.run(job.id);
    },
  };
}

const databaseMethods = (database: Database.Database) => ({
  inOneCommit: (work: () => void) => database.transaction(work)(),
  checkpoint: () => database.exec(CHECKPOINT),
  close: () => database.close(),
});
