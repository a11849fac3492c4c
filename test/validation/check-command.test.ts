import { expect, test } from "vitest";
import { SUM, testedProject, testFile } from "../support/projects.ts";
import { createDaemonWorld } from "../support/world.ts";

test("goal check gives a receipt for uncommitted work, with no model and no daemon, and records it", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld({ ...testedProject(), worker: [] });
  world.put({ "lib.js": `${SUM}export const one = 1;\n`, "test/one.test.js": testFile({ one: "lib.one === 1" }) });
  const before = world.fingerprint();

  const { code, json } = await world.run(["check"]);

  expect(json).toMatchObject({
    passed: true,
    evidence: "checked",
    files: ["lib.js", "test/one.test.js"],
    checks: [{ name: "test", before: "pass", after: "pass" }],
  });
  expect(json.notes).toEqual([expect.stringMatching(/Failing without the change.*"one"/)]);
  expect([code, world.model.requests, (await world.goal("daemon", "status")).running]).toEqual([0, [], false]);
  expect(world.fingerprint()).toEqual(before);

  expect((await world.goal("stats", "--here")).ownChecks).toEqual({ total: 1, passed: 1 });
});

test("on a branch it starts where the branch did, and names every problem", async () => {
  const world = await createDaemonWorld(testedProject());
  world.git("switch", "--quiet", "--create", "feature");
  world.put({ "lib.js": `// @ts-nocheck\n${SUM.replace("+", "-")}` });
  world.git("commit", "--quiet", "--all", "--message=Break it");

  const { code, out } = await world.raw(["check"]);

  expect(out).toMatch(/^Failed: 1 file[\s\S]*✗ .*lib\.js:1[\s\S]*✗ `npm test` has 1 new failure/);
  expect(code).toBe(1);
  expect(await world.goal("check", "--base", "feature")).toMatchObject({ passed: true, files: [] });
  expect((await world.raw(["check", "--base", "--help-me"])).code).toBe(2);
});
