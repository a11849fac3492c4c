import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { isStoreIntact, storeFile } from "../src/state/store/store.ts";
import { createsFile } from "./support/daemon.ts";
import { createDaemonWorld } from "./support/world.ts";

const FOLDER = join(import.meta.dirname, "databases");
/** The id of one more goal in each version's database, and the statistics that follow it. */
const AFTER_NEW_GOAL = { "0.1.0": { id: 7, goals: 5, done: 4 }, "0.2.0": { id: 10, goals: 8, done: 7 } };

test.each(readdirSync(FOLDER))("a database of version %s opens whole, and takes new goals", async (version) => {
  const world = await createDaemonWorld();
  const read = (name) => readFileSync(join(FOLDER, version, name));
  writeFileSync(storeFile(world.state), gunzipSync(read("goal.db.gz")));

  // A later version may add fields, and must keep these.
  for (const { args, answer } of JSON.parse(read("readings.json")))
    expect(await world.goal(...args)).toMatchObject(answer);

  const { id, ...stats } = AFTER_NEW_GOAL[version];
  expect(await world.goal("make a file", ...createsFile("a.txt"))).toMatchObject({ id, status: "done" });
  expect(await world.goal("stats")).toMatchObject({ ...stats, ownChecks: { total: 1 } });
  expect(isStoreIntact(storeFile(world.state))).toBe(true);
});
