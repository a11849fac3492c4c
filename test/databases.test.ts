import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { isStoreIntact, storeFile } from "../src/state/store/store.ts";
import { createsFile } from "./support/daemon.ts";
import { createDaemonWorld } from "./support/world.ts";

const FOLDER = join(import.meta.dirname, "databases");

test.each(readdirSync(FOLDER))("a database of version %s opens whole, and takes new goals", async (version) => {
  const world = await createDaemonWorld();
  const read = (name) => readFileSync(join(FOLDER, version, name));
  writeFileSync(storeFile(world.state), gunzipSync(read("goal.db.gz")));

  // A later version may add fields, and must keep these.
  for (const { args, answer } of JSON.parse(read("readings.json")))
    expect(await world.goal(...args)).toMatchObject(answer);

  expect(await world.goal("make a file", ...createsFile("a.txt"))).toMatchObject({ id: 7, status: "done" });
  expect(await world.goal("stats")).toMatchObject({ goals: 5, done: 4, ownChecks: { total: 1 } });
  expect(isStoreIntact(storeFile(world.state))).toBe(true);
});
