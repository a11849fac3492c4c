import { expect, test } from "vitest";
import { SUM, testedProject, testFile } from "./support/projects.ts";
import { world } from "./support/world.ts";

test("goal check gives a receipt for uncommitted work, with no model and no daemon, and records it", async () => {
  const w = await world({ ...testedProject(), worker: [] });
  w.put({ "lib.js": `${SUM}export const one = 1;\n`, "test/one.test.js": testFile({ one: "lib.one === 1" }) });
  const before = w.fingerprint();

  const { code, json } = await w.run(["check"]);

  expect(json).toMatchObject({
    passed: true,
    evidence: "checked",
    files: ["lib.js", "test/one.test.js"],
    checks: [{ name: "test", before: "pass", after: "pass" }],
  });
  expect(json.notes).toEqual([expect.stringMatching(/Failing without the change.*"one"/)]);
  expect([code, w.model.requests, (await w.goal("daemon", "status")).running]).toEqual([0, [], false]);
  expect(w.fingerprint()).toEqual(before);

  expect((await w.goal("stats", "--here")).ownChecks).toEqual({ total: 1, passed: 1 });
});

test("on a branch it starts where the branch did, and names every problem", async () => {
  const w = await world(testedProject());
  w.git("switch", "--quiet", "--create", "feature");
  w.put({ "lib.js": `// @ts-nocheck\n${SUM.replace("+", "-")}` });
  w.git("commit", "--quiet", "--all", "--message=Break it");

  const { code, out } = await w.raw(["check"]);

  expect(out).toMatch(/^Failed: 1 file[\s\S]*✗ .*lib\.js:1[\s\S]*✗ `npm test` has 1 new failure/);
  expect(code).toBe(1);
  expect(await w.goal("check", "--base", "feature")).toMatchObject({ passed: true, files: [] });
  expect((await w.raw(["check", "--base", "--help-me"])).code).toBe(2);
});
