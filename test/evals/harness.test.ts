import { execFileSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseScenario } from "../../src/evals/scenario/format.ts";
import { put, scratch } from "../support/scratch.ts";
import { createDaemonWorld } from "../support/world.ts";

const ROOT = join(import.meta.dirname, "../..");

// `.ci/run` runs every case and every ablation.
test("the harness gate needs no model, reads none of the user's settings and leaves nothing behind", async () => {
  const TMPDIR = scratch();
  const bin = scratch({ bwrap: "#!/bin/sh\necho no namespaces >&2\nexit 1\n" });
  const world = await createDaemonWorld({
    env: { TMPDIR, GOAL_MODEL: "no such model", PATH: `${bin}:${process.env.PATH}` },
  });
  put(world.state, { "config.yaml": "not: [settings" });

  const only = ["crash-side-effect", "memory-recall", "sandbox-writes"].flatMap((name) => ["--only", name]);
  const { code, json } = await world.run(["eval", "gate", ...only]);

  expect([code, json]).toMatchObject([0, { verdict: "pass", run: { label: "scripted", passed: 2, tokens: 0 } }]);
  expect(json.run.allTrials[2]).toMatchObject({ outcome: "skipped", why: expect.stringContaining("no namespaces") });
  expect([readdirSync(TMPDIR), await world.goal("list")]).toEqual([[], []]);

  cpSync(join(ROOT, "evals/harness/approval-asked"), join(world.root, "downloaded/one"), { recursive: true });
  const refused = await world.raw(["eval", "run", join(world.root, "downloaded")]);
  expect([refused.code, refused.err]).toEqual([2, expect.stringContaining("only the harness suite that ships")]);
});

test("a case fails without its mechanism, and says which expectation did", { tags: "slow" }, () => {
  const args = [join(ROOT, "scripts/ablate.mjs"), "approval-asked", "trace-redaction"];
  const out = execFileSync(process.execPath, args, { encoding: "utf8" });

  expect(out).toContain('approval-asked: caught. Step 1 (submit): goal.status is "done", not "blocked"');
  expect(out).toMatch(/trace-redaction: caught.*the log holds "scripted-key/);
});

test.each([
  ["    replies: { worker: [dance] }", /s\.yaml:4: steps\.0\.replies\.worker\.0: must be `say: text`/],
  ["    options: { maxStep: 2 }", /s\.yaml:4: steps\.0\.options\.maxStep: this is not an option/],
  ["    edit: { ../a: b }", /s\.yaml:4: steps\.0\.edit.*must stay inside/],
  ["    expects: {}", /Unrecognized key: "expects"/],
])("a scenario with %s is refused", (line, message) => {
  const text = `steps:\n  - do: submit\n    expect: { goal: { status: done } }\n${line}\n`;
  expect(() => parseScenario(text, "s.yaml")).toThrow(message);
});
