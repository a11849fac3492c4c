import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createDaemonWorld } from "../support/world.ts";

test("what is kept for a quick start is used while it is whole and current, and never needed", async () => {
  const world = await createDaemonWorld();
  const folder = join(world.env.GOAL_HOME, "quick-start");
  const file = join(folder, "status.code");
  const status = async () => expect(await world.goal("status")).toMatchObject({ waiting: [] });

  await world.run(["--help"]);
  expect(existsSync(folder)).toBe(false);

  await status();
  const kept = readFileSync(file);
  const written = statSync(file).ino;
  await status();
  expect(statSync(file).ino).toBe(written);

  const damaged = Buffer.from(kept).fill(0xff, 2000, 50_000);
  const ofAnotherBuild = Buffer.from(kept).fill("z", 0, 4);
  for (const content of [damaged, ofAnotherBuild, kept.subarray(0, 9999)]) {
    writeFileSync(file, content);
    await status();
    expect(readFileSync(file).equals(content)).toBe(false);
  }

  const settings = join(world.env.GOAL_HOME, "config.yaml");
  writeFileSync(settings, "retention: 1d\n");
  expect(await world.goal("gc", "--dry-run")).toMatchObject({ pruned: [] });
  writeFileSync(settings, "retention: 1x\n");
  expect(await world.goal("gc", "--dry-run")).toMatchObject({ error: expect.stringContaining("config.yaml:1") });

  rmSync(folder, { recursive: true });
  writeFileSync(folder, "nothing can be kept in a file");
  await status();
});
