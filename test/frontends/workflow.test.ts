import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createGitHubWorld, PROGRAMS } from "../support/github.ts";
import { inEveryConversation, write } from "../support/projects.ts";
import { needs, put, scratch } from "../support/scratch.ts";
import { GOAL } from "../support/world.ts";

const WORKFLOW = join(import.meta.dirname, "../../examples/github-workflow.yml");
const { jobs } = parse(readFileSync(WORKFLOW, "utf8"));

const run = (program, args, options) =>
  new Promise((resolve) =>
    execFile(program, args, options, (error, out, err) => resolve({ code: error?.code ?? 0, out: out + err })),
  );

/** Runs a step as Actions does, with `goal` on PATH. */
function runStep(job, name, { cwd, env }, goal = `exec "${process.execPath}" "${GOAL}" "$@"`) {
  const PATH = `${scratch({ goal: `#!/bin/sh\n${goal}\n` })}:${env.PATH}`;
  return run("bash", ["-ec", jobs[job].steps.find((step) => step.name === name).run], { cwd, env: { ...env, PATH } });
}

test("the example workflow passes actionlint with ShellCheck", { tags: "tools" }, async (context) => {
  needs(context, `test -x ${PROGRAMS}/actionlint -a -x ${PROGRAMS}/shellcheck`);
  expect(await run("actionlint", [WORKFLOW], { env: { PATH: PROGRAMS } })).toEqual({ code: 0, out: "" });
});

test("it files one pull request for one change, night after night, and shows why a goal fails", {
  tags: "tools",
}, async (context) => {
  const world = await createGitHubWorld(context, { worker: inEveryConversation(write("a", "a")) });
  const startRunner = (name, TEXT) => {
    const cwd = join(world.root, name);
    const env = { ...world.env, GOAL_HOME: `${cwd}-state`, RUNNER_TEMP: world.root, TEXT };
    put(env.GOAL_HOME, { "config.yaml": readFileSync(join(world.state, "config.yaml")) });
    world.git("clone", "--depth=1", "--no-local", world.git("config", "remote.origin.url").trim(), cwd);
    return { cwd, env };
  };

  for (const [night, outcome] of [
    ["first", /Opened/],
    ["second", /has a pull request already/],
  ]) {
    const runner = startRunner(night, "write a file");
    expect(await runStep("goal", "Run the goal", runner)).toMatchObject({ code: 0 });
    expect(await runStep("goal", "Open a pull request if anything changed", runner)).toEqual({
      code: 0,
      out: expect.stringMatching(outcome),
    });
  }
  expect(world.github.pulls).toHaveLength(1);

  for (const [text, why] of [
    ["fix lint", /No lint check was found/],
    ["?", /The goal has no words/],
  ]) {
    const runner = startRunner(`failing-${text.length}`, text);
    expect((await runStep("goal", "Run the goal", runner)).code).toBeGreaterThan(0);
    expect((await runStep("goal", "Show the outcome", runner)).out).toMatch(why);
  }
});

test.each([
  [0, 0],
  [1, 1],
  [2, 2],
  [3, 0],
])("when the gate exits with %i, its step exits with %i", async (gate, code) => {
  const runner = { cwd: "/", env: { PATH: process.env.PATH, RUNNER_TEMP: "/nowhere" } };
  expect(await runStep("gate", "Compare the suite with its baseline", runner, `exit ${gate}`)).toMatchObject({ code });
});
