import { expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { fakeProjectFiles, prepareChecks } from "../../test/support/toolchains.ts";
import { listProjectChecks } from "./select-checks.ts";

const list = (dependencies) =>
  listProjectChecks(
    fakeProjectFiles({}),
    Object.fromEntries(
      Object.entries(dependencies).map(([name, dependsOn]) => [name, { command: `./${name}`, dependsOn }]),
    ),
  );

test("dependencies run once each, after their own", async () => {
  const checks = await list({ test: ["build", "schema"], build: ["schema"], schema: undefined });
  expect(checks.find(({ name }) => name === "test").dependsOn.map(({ name }) => name)).toEqual(["schema", "build"]);
});

test.for([
  [
    { test: ["biuld"], build: [] },
    '`checks.test.dependsOn` names "biuld", which is not one of the checks: build, test.',
  ],
  [{ test: ["build"], build: ["test"] }, "makes a circle: build needs test needs build"],
])("%j is refused", async ([dependencies, message]) => {
  await expect(list(dependencies)).rejects.toThrow(message);
});

const BUILD = { command: "mkdir dist && cp a.txt dist" };
const run = async (checks) => (await prepareChecks(scratch({ "a.txt": "built" }), { checks })).run("test");

test("a check sees what its dependency made", async () => {
  const result = await run({ build: BUILD, test: { command: "test -f dist/a.txt", dependsOn: ["build"] } });
  expect(result.passed).toBe(true);
});

test("a check fails without running if its dependency fails", async () => {
  const result = await run({
    build: { command: "echo broken; exit 2" },
    test: { command: "true", dependsOn: ["build"] },
  });
  expect(result).toMatchObject({
    passed: false,
    stoppedEarly: true,
    output: expect.stringMatching(/needs `echo.*\nbroken/),
  });
});

test("a check that misses the build's output gets it with no setting, unless `dependsOn` is empty", {
  tags: "slow",
}, async () => {
  const command = "cat dist/a.txt";
  expect(await run({ build: BUILD, test: { command } })).toMatchObject({ passed: true, output: "built" });
  expect(await run({ build: BUILD, test: { command, dependsOn: [] } })).toMatchObject({ passed: false });
});

test("a broken build does not hide a failure that has nothing to do with it", async () => {
  const result = await run({ build: { command: "exit 2" }, test: { command: "cat typo.txt" } });
  expect(result).toMatchObject({ exitCode: 1, output: expect.stringContaining("typo.txt") });
});
