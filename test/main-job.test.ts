import { execFileSync, spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { createDemoProject } from "../scripts/demo-project.mjs";
import { edit, everyTime, RIGHT, typeScriptProject, WRONG, write } from "./support/projects.ts";
import { call, calls, expectDone, say, world } from "./support/world.ts";

describe("fix type errors", () => {
  test.each(["anthropic", "responses", "chat"])("comes back with a proven branch through the %s API", async (api) => {
    const look = calls(
      call("read_file", { path: "src/port.ts" }, { reasoning: "Look first." }),
      call("search", { pattern: "port" }),
    );
    const w = await world({ ...typeScriptProject(), api, worker: [look, edit("src/port.ts", '"80"', "80")] });
    const before = w.fingerprint();

    const { code, json: goal } = await w.run(["fix type errors"]);

    expect([code, goal.status, goal.evidence, goal.branch]).toEqual([0, "done", "proven", "goal/1-fix-type-errors"]);
    expect(goal.checks).toMatchObject([
      { name: "typecheck", command: "npm run typecheck", before: "fail", after: "pass" },
    ]);
    expect(goal.usage).toMatchObject({ modelCalls: 4, costUsd: null });
    expect(w.model.requests[1].results).toEqual([WRONG.trim(), `src/port.ts:1:${WRONG.trim()}`]);
    expect(w.model.requests[2].text).toContain("Look first.");
    expect(w.fileOf(goal, "src/port.ts")).toBe(RIGHT);
    expect(w.fingerprint()).toEqual(before);
  });

  test("retries a false claim with the real error, and shows the errors going down", async () => {
    const worker = [
      write("src/port.ts", `${WRONG}export const host: string = nowhere;\n`),
      say("Fixed!"),
      write("src/port.ts", RIGHT),
    ];
    const w = await world({ ...typeScriptProject(), worker });

    const { out, err } = await w.raw(["fix type errors"]);

    expect(w.model.requests[2].text).toContain("Cannot find name 'nowhere'");
    expect(err).toContain("errors 1 → 2 → 0");
    expect(out).toMatch(/done, proven[\s\S]*attempt 1: `npm run typecheck` fails with 2 errors[\s\S]*goal apply 1\n$/);
    expect(out + err).not.toContain("\x1b");
  });

  test("is never done on a model's word, ends when the worker says that it cannot be done, and is free once met", async () => {
    const w = await world({ ...typeScriptProject(), worker: () => say("All fixed.") });

    const { code, json } = await w.run(["fix type errors"]);

    expect(json).toMatchObject({ status: "failed", reason: "attempts", attempts: 3, branch: null, evidence: null });
    expect(code).toBe(1);
    expect(w.git("branch", "--list", "goal/*")).toBe("");

    w.scripts.worker = () => say("CANNOT: the port really is text.");
    expect(await w.goal("fix type errors")).toMatchObject({
      status: "failed",
      reason: "refused",
      attempts: 1,
      message: expect.stringContaining("the port really is text"),
    });

    w.put({ "src/port.ts": RIGHT });
    const asked = w.model.requests.length;
    expect(await w.goal("fix type errors")).toMatchObject({
      status: "done",
      reason: "already_met",
      branch: null,
      evidence: null,
    });
    expect(w.model.requests).toHaveLength(asked);
  });

  test("does not count an attempt that lowers the errors", async () => {
    const files = { "src/a.ts": WRONG, "src/b.ts": WRONG, "src/c.ts": WRONG };
    const worker = Object.keys(files).flatMap((file) => [write(file, RIGHT), say("Done.")]);
    const w = await world({ ...typeScriptProject(files), worker });

    expect(await w.goal("fix type errors", "--attempts", 1)).toMatchObject({ status: "done", attempts: 3 });
  });

  test("with no model keeps what the fixers repaired, and goes on from there once there is one", async () => {
    const files = { "src/port.ts": WRONG, "src/size.ts": 'export const size = "abc".lenght;\n' };
    const w = await world({ ...typeScriptProject(files), worker: everyTime(write("src/port.ts", RIGHT)) });

    const { code, json } = await w.run(["fix type errors"], { env: { GOAL_MODEL: "", OPENAI_API_KEY: "" } });
    expect([code, json.status, json.reason, json.attempts]).toEqual([3, "blocked", "no_model", 0]);
    expect(json.message).toContain("ANTHROPIC_API_KEY");
    expect((await w.raw(["diff", 1])).out).toContain('+export const size = "abc".length;');

    await w.goal("retry", 1);
    const goal = await w.goal("wait", 1);
    expectDone(goal);
    expect(w.fileOf(goal, "src/size.ts")).toContain(".length");
    expect(w.model.requests[0].text).not.toContain("lenght");
  });
});

describe("the demo", () => {
  test("runs the main job with no key", () => {
    const { status, stdout } = spawnSync(process.execPath, ["scripts/demo.mjs"], { encoding: "utf8" });

    expect(stdout).toMatch(/done, proven[\s\S]*9 errors → pass[\s\S]*\+import \{ formatMoney \}/);
    expect(status).toBe(0);
  });

  test.each(["anthropic", "chat"])("starts a worker with under 2,000 tokens through the %s API", async (api) => {
    const w = await world({
      files: {},
      git: false,
      install: createDemoProject,
      api,
      worker: () => say("CANNOT: a test."),
    });

    // A check that only has to pass at the end keeps the fixers out, so the worker is shown all nine errors.
    await w.goal("repair the invoices", "--check", "npm run typecheck");

    const [first] = w.model.requests;
    expect(first.text).toContain("fails with 9 errors");
    expect(JSON.stringify(first.body).length / 3).toBeLessThan(2000);
  });
});

test("the diff applies with git, binary files included", async () => {
  const w = await world();
  await w.goal("add files", "--run", "printf '\\0\\377' > blob.bin; printf 'caf\\351\\r\\n' > old.txt");

  const child = w.start(["diff", 1]);
  execFileSync("git", ["apply"], { cwd: w.folder, input: Buffer.concat(await child.stdout.toArray()), stdio: "pipe" });

  expect(w.git("hash-object", "blob.bin", "old.txt")).toBe(
    w.git("rev-parse", "goal/1-add-files:blob.bin", "goal/1-add-files:old.txt"),
  );
});
