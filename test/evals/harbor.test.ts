import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { write } from "../support/projects.ts";
import { needs, put, scratch } from "../support/scratch.ts";
import { TOOLCHAINS } from "../support/toolchains.ts";
import { createDaemonWorld, GOAL, httpError, KEY, SANDBOX, say } from "../support/world.ts";

const HARBOR = join(TOOLCHAINS, ".harbor/bin/harbor");
const MODULES = ["../../integrations/harbor", "../support"].map((path) => join(import.meta.dirname, path));

const TASK = {
  "task.toml": 'version = "1.0"\n',
  "instruction.md": "Make /app/greeting.txt say $(hello).\n",
  "environment/Dockerfile": "FROM scratch\n",
  "tests/test.sh": "#!/bin/bash\ngrep -c hello /app/greeting.txt > /logs/verifier/reward.txt\n",
};

/** Runs the task through the real harbor command, and returns the trial's folder and result. */
async function runHarbor(world) {
  const root = scratch({
    "app/greeting.txt": "hi\n",
    "installed-agent/goal": `#!/bin/sh\nexec "${process.execPath}" "${GOAL}" "$@"\n`,
  });
  const [task, jobs] = [join(scratch(), "greet"), scratch()];
  put(task, TASK);

  const args = [
    ...["run", "--path", task, "--jobs-dir", jobs, "--job-name", "job", "--yes"],
    ...[
      "--agent",
      "goald_harbor:Goald",
      "--model",
      "anthropic/claude-sonnet-5-5",
      "--ak",
      "skip_install=true",
      "--ak",
      "flags=--attempts 1",
    ],
    ...["--env", "harbor_environment:LocalEnvironment", "--ek", `root=${root}`],
  ];
  // Harbor and LiteLLM would otherwise call their makers.
  const offline = { HARBOR_TELEMETRY: "0", LITELLM_LOCAL_MODEL_COST_MAP: "True", PYTHONDONTWRITEBYTECODE: "1" };
  await promisify(execFile)(HARBOR, args, {
    cwd: jobs,
    env: { ...world.env, ...offline, PYTHONPATH: MODULES.join(":") },
  });

  const trial = join(
    jobs,
    "job",
    readdirSync(join(jobs, "job")).find((name) => name.startsWith("greet")),
  );
  const read = (path) => readFileSync(join(trial, path), "utf8");
  return { read, result: JSON.parse(read("result.json")) };
}

test("harbor runs goald on a task, scores it, and gets its cost and trajectory", { tags: "tools" }, async (context) => {
  needs(context, `test -x ${HARBOR} && ${SANDBOX}`);
  const world = await createDaemonWorld({
    api: "anthropic",
    worker: [write("greeting.txt", "hello\n"), say("Say hello")],
  });

  const { read, result } = await runHarbor(world);
  expect(result).toMatchObject({
    exception_info: null,
    agent_info: { name: "goald", version: expect.stringMatching(/^\d+\.\d+/) },
    agent_result: { metadata: { status: "done" } },
    verifier_result: { rewards: { reward: 1 } },
  });
  expect(result.agent_result.cost_usd).toBeGreaterThan(0);
  expect(world.workerRequests()[0].text).toContain("say $(hello).");
  expect(JSON.parse(read("agent/trajectory.json")).steps.flatMap(({ tool_calls = [] }) => tool_calls)).toMatchObject([
    { function_name: "write_file" },
  ]);
  expect(read("trial.log") + read("result.json")).not.toContain(KEY);

  world.scripts.worker = [say("It is fine as it is.")];
  expect((await runHarbor(world)).result).toMatchObject({
    exception_info: null,
    verifier_result: { rewards: { reward: 0 } },
  });

  world.scripts.worker = [httpError(401)];
  expect((await runHarbor(world)).result.exception_info.exception_message).toContain("credentials");
});
