import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createsFile } from "../support/daemon.ts";
import { expectOutputs } from "../support/output.ts";
import { inEveryConversation, write } from "../support/projects.ts";
import { needs } from "../support/scratch.ts";
import { TOOLCHAINS } from "../support/toolchains.ts";
import { call, createWorld, KEY, say } from "../support/world.ts";

const PYTHON = join(TOOLCHAINS, ".harbor/bin/python");
const read = { ...call("read_file", { path: "notes.txt" }), text: "Looking first.\x1b[2J" };

test("a transcript has every role's conversation once, without secrets or escapes, until it is collected", async () => {
  const world = await createWorld({
    files: { "notes.txt": `The key is ${KEY}\n` },
    worker: [read, say("Nothing to do."), write("a.txt", "a\nb\n"), say("Add a")],
  });
  await world.goal("write a file", "--plan", "never");

  const { out } = await world.raw(["transcript", 1]);
  expect(out.match(/^===.*/gm)).toEqual([
    "=== worker, attempt 1 ===",
    "=== worker, attempt 2 ===",
    "=== reviewer, attempt 2 ===",
    "=== reflector ===",
  ]);
  expect(out).toMatch(
    /System\n +You are a careful[\s\S]*write a file[\s\S]*Looking first.\n\nCalls read_file\n +path: notes.txt\n\nResult of read_file\n.*The key is \[redacted]/,
  );
  expect([out.match(/Looking first/g).length, out.includes(KEY), out.includes("\x1b")]).toEqual([1, false, false]);

  await world.goal("add a file", ...createsFile("b"));
  await world.goal("discard", 1);
  await expectOutputs(world, [
    [["transcript", 2], 0, "There is no transcript"],
    [["gc", "--older-than", "1ms"], 0, /./],
    [["transcript", 1], 2, "removed by garbage collection"],
  ]);
});

test("the atif package and Harbor accept a trajectory, whose totals are the goal's", {
  tags: "tools",
}, async (context) => {
  needs(context, `${PYTHON} -c 'import atif'`);
  const delegate = call("delegate", { team: "researcher", task: "Look around" });
  const worker = inEveryConversation(delegate, write("a.txt", "a\n"));
  const world = await createWorld({
    worker: (request) => (request.tools.includes("write_file") ? worker(request) : say("It is small.")),
  });
  const validate = (input) =>
    execFileSync(
      PYTHON,
      [
        "-c",
        "import sys, atif, harbor.models.trajectories as h; t = sys.stdin.read(); [m.Trajectory.model_validate_json(t) for m in (atif, h)]",
      ],
      {
        input,
        stdio: "pipe",
        env: { LITELLM_LOCAL_MODEL_COST_MAP: "True" },
      },
    );

  // The second goal gets its replies from the cache, and the third asks no model.
  for (const flags of [["--plan", "always"], ["--plan", "always"], createsFile("b")]) {
    const { id, usage } = await world.goal("write a file", ...flags);
    const { out } = await world.raw(["transcript", id, "--atif"]);
    validate(out);
    expect(JSON.parse(out).final_metrics).toMatchObject({
      total_prompt_tokens: usage.inputTokens,
      total_completion_tokens: usage.outputTokens,
    });
  }
  const trajectory = await world.goal("transcript", 1, "--atif");
  expect(trajectory.subagent_trajectories.map(({ agent }) => agent.name)).toEqual([
    "goald planner",
    "goald researcher (delegated)",
    "goald reviewer",
  ]);
  expect(() => validate(JSON.stringify({ ...trajectory, steps: trajectory.steps.slice(1) }))).toThrow(/step_id/);
});
