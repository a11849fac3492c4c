import { execFileSync, spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { createDemoProject } from "../../scripts/demo-project.mjs";
import {
  edit,
  inEveryConversation,
  TYPE_ERROR,
  TYPE_ERROR_FIXED,
  typeScriptProject,
  write,
} from "../support/projects.ts";
import { call, calls, createWorld, expectDone, say } from "../support/world.ts";

describe("fix type errors", () => {
  test.each(["anthropic", "responses", "chat"])(
    "comes back with a proven branch through the %s API",
    { tags: "slow" },
    async (api) => {
      const look = calls(
        call("read_file", { path: "src/port.ts" }, { reasoning: "Look first." }),
        call("search", { pattern: "port" }),
      );
      const world = await createWorld({
        ...typeScriptProject(),
        api,
        worker: [look, edit("src/port.ts", '"80"', "80")],
      });
      const before = world.fingerprint();

      const { code, json: goal } = await world.run(["fix type errors"]);

      expect([code, goal.status, goal.evidence, goal.branch]).toEqual([0, "done", "proven", "goal/1-fix-type-errors"]);
      expect(goal.checks).toMatchObject([
        { name: "typecheck", command: "npm run typecheck", before: "fail", after: "pass" },
      ]);
      expect(goal.usage).toMatchObject({ modelCalls: 4, costUsd: null });
      expect(world.model.requests[1].results).toEqual([
        TYPE_ERROR.trim(),
        `src/port.ts:1:${TYPE_ERROR.trim()}\n[1 matching line in 1 file]`,
      ]);
      expect(world.model.requests[2].text).toContain("Look first.");
      expect(world.fileOf(goal, "src/port.ts")).toBe(TYPE_ERROR_FIXED);
      expect(world.fingerprint()).toEqual(before);
    },
  );

  test("retries a false claim with the real error, and shows the errors going down", async () => {
    const worker = [
      write("src/port.ts", `${TYPE_ERROR}export const host: string = nowhere;\n`),
      say("Fixed!"),
      write("src/port.ts", TYPE_ERROR_FIXED),
    ];
    const world = await createWorld({ ...typeScriptProject(), worker });

    const { out, err } = await world.raw(["fix type errors"]);

    expect(world.model.requests[2].text).toContain("Cannot find name 'nowhere'");
    expect(err).toContain("errors 1 → 2 → 0");
    expect(out).toMatch(/done, proven[\s\S]*attempt 1: `npm run typecheck` fails with 2 errors[\s\S]*goal apply 1\n$/);
    expect(out + err).not.toContain("\x1b");
  });

  test("is never done on a model's word, ends when the worker says that it cannot be done, and is free once met", {
    tags: "slow",
  }, async () => {
    const world = await createWorld({ ...typeScriptProject(), worker: () => say("All fixed.") });

    const { code, json } = await world.run(["fix type errors"]);

    expect(json).toMatchObject({ status: "failed", reason: "attempts", attempts: 3, branch: null, evidence: null });
    expect(code).toBe(1);
    expect(world.git("branch", "--list", "goal/*")).toBe("");

    world.scripts.worker = () => say("CANNOT: the port really is text.");
    expect(await world.goal("fix type errors")).toMatchObject({
      status: "failed",
      reason: "refused",
      attempts: 1,
      message: expect.stringContaining("the port really is text"),
    });

    world.put({ "src/port.ts": TYPE_ERROR_FIXED });
    const asked = world.model.requests.length;
    expect(await world.goal("fix type errors")).toMatchObject({
      status: "done",
      reason: "already_met",
      branch: null,
      evidence: null,
    });
    expect(world.model.requests).toHaveLength(asked);
  });

  test("does not count an attempt that lowers the errors", { tags: "slow" }, async () => {
    const files = { "src/a.ts": TYPE_ERROR, "src/b.ts": TYPE_ERROR, "src/c.ts": TYPE_ERROR };
    const worker = Object.keys(files).flatMap((file, index) => [
      write(file, TYPE_ERROR_FIXED.replace("80", `${index}`)),
      say("Done."),
    ]);
    const world = await createWorld({ ...typeScriptProject(files), worker });

    expect(await world.goal("fix type errors", "--attempts", 1)).toMatchObject({ status: "done", attempts: 3 });
  });

  test("with no model keeps what the fixers repaired, and goes on from there once there is one", {
    tags: "slow",
  }, async () => {
    const files = { "src/port.ts": TYPE_ERROR, "src/size.ts": 'export const size = "abc".lenght;\n' };
    const world = await createWorld({
      ...typeScriptProject(files),
      worker: inEveryConversation(write("src/port.ts", TYPE_ERROR_FIXED)),
    });

    const { code, json } = await world.run(["fix type errors"], { env: { GOAL_MODEL: "", OPENAI_API_KEY: "" } });
    expect([code, json.status, json.reason, json.attempts]).toEqual([3, "blocked", "no_model", 0]);
    expect(json.message).toContain("ANTHROPIC_API_KEY");
    expect((await world.raw(["diff", 1])).out).toContain('+export const size = "abc".length;');

    await world.goal("retry", 1);
    const goal = await world.goal("wait", 1);
    expectDone(goal);
    expect(world.fileOf(goal, "src/size.ts")).toContain(".length");
    expect(world.model.requests[0].text).not.toContain("lenght");
  });
});

describe("the demo", () => {
  test("runs the main job with no key", { tags: "slow" }, () => {
    const { status, stdout } = spawnSync(process.execPath, ["scripts/demo.mjs"], { encoding: "utf8" });

    expect(stdout).toMatch(/done, proven[\s\S]*9 errors → pass[\s\S]*\+import \{ formatMoney \}/);
    expect(status).toBe(0);
  });

  test.each(["anthropic", "chat"])(
    "starts a worker with under 3,200 tokens through the %s API",
    { tags: "slow" },
    async (api) => {
      const world = await createWorld({
        files: {},
        git: false,
        install: createDemoProject,
        api,
        worker: () => say("CANNOT: a test."),
      });

      // A check that only has to pass at the end keeps the fixers out, so the worker is shown all nine errors.
      await world.goal("repair the invoices", "--check", "npm run typecheck");

      const [first] = world.model.requests;
      expect(first.text).toContain("fails with 9 errors");
      expect(JSON.stringify(first.body).length / 3).toBeLessThan(3200);
    },
  );
});

test("the diff applies with git, binary files included", async () => {
  const world = await createWorld();
  await world.goal("add files", "--run", "printf '\\0\\377' > blob.bin; printf 'caf\\351\\r\\n' > old.txt");

  const child = world.start(["diff", 1]);
  execFileSync("git", ["apply"], {
    cwd: world.folder,
    input: Buffer.concat(await child.stdout.toArray()),
    stdio: "pipe",
  });

  expect(world.git("hash-object", "blob.bin", "old.txt")).toBe(
    world.git("rev-parse", "goal/1-add-files:blob.bin", "goal/1-add-files:old.txt"),
  );
});
