import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { expectOutputs } from "../support/output.ts";
import { testedProject, typeScriptProject } from "../support/projects.ts";
import { scratch } from "../support/scratch.ts";
import { call, createDaemonWorld, expectDone, hang, httpError, KEY, say } from "../support/world.ts";

const TOUCH = ["--run", "echo made > made.txt"];

describe("bad usage", () => {
  test("queues nothing, exits with 2, and names the cause", async () => {
    const world = await createDaemonWorld();
    const mistakes = [
      [["lsit"], 'Did you mean "list"'],
      [["shwo", "3"], 'Did you mean "show"'],
      [["fix", "type", "errors"], 'goal "fix type errors"'],
      [["do it", "max-cost", "2"], 'Unexpected "max-cost"'],
      [["do it", "--max-cots", "2"], "--max-cost"],
      [["do it", "--timeout", "30"], '--timeout: "30" is not a duration'],
      [["do it", "-p", "soon"], "urgent"],
      [["do it", "--model", "gpt"], "provider/id"],
      [["do it", "-C", "nowhere"], "is not a folder"],
      [["x ".repeat(60_000)], "limit of 100,000"],
      [[" "], "empty"],
      [["show", "99"], "no goal 99"],
      [["daemon"], "subcommand"],
      [["do it", "--run", "true", "--executor", "other"], "Give one of them"],
      [["do it", "--until", " "], "--until: this must not be empty"],
      [["worker"], "--connect"],
    ];
    for (const [args, cause] of mistakes) {
      const { code, json, err } = await world.run(args);
      expect([code, json], args.join(" ").slice(0, 50)).toEqual([2, { error: expect.stringContaining(cause) }]);
      expect(err).not.toMatch(/^\s+at /m);
    }
    expect(await world.goal("list")).toEqual([]);
    expect(await world.goal("daemon", "status")).toEqual({ running: false, pid: null });
  });

  test("a mistake in the settings is refused with its file and line", async () => {
    const world = await createDaemonWorld({ files: { ".goal/config.yaml": "checks:\n  test:\n    comand: x\n" } });

    const { code, err } = await world.raw(["do it"]);

    expect(err).toMatch(/\.goal\/config\.yaml:3: checks\.test\.comand .* "command"/);
    expect(code).toBe(2);
  });
});

test("help has examples", async () => {
  const world = await createDaemonWorld();
  for (const args of [[], ["--help"], ["add", "--help"]]) {
    expect(await world.raw(args)).toMatchObject({ code: 0, out: expect.stringContaining('goal "fix type errors"') });
  }
});

test("list, show and logs tell a goal's story, and its text stays text", async () => {
  const world = await createDaemonWorld();
  const text = "add \x1b[2Jit'; DROP TABLE goals; -- $(touch x)\nsecond line";
  expectDone((await world.run(["-", ...TOUCH], { input: `\ufeff${text.replace("\n", "\r\n")}` })).json);
  await world.goal("fail it", "--run", "echo broken; exit 7", "--attempts", 1);

  expect((await world.goal("list")).map((goal) => goal.text)).toEqual(["fail it", text]);
  expect((await world.goal("list", "--status", "done", "--here")).map(({ id }) => id)).toEqual([1]);
  expect((await world.raw(["list"])).out).toMatch(
    /^ID.*\n2 +failed, attempts .* fail it\n1 +done, unchecked .* add it'; DROP.* second line\n$/,
  );
  expect((await world.raw(["show", "#2"])).out).toMatch(/exited with 7\.\nbroken/);
  expect((await world.raw(["show", 1])).out).not.toContain("\x1b");

  const events = await world.goal("logs", 1);
  expect(events.map(({ type }) => type)).toEqual([
    "goal.queued",
    "goal.started",
    "attempt.started",
    "command.started",
    "attempt.finished",
    "goal.ended",
  ]);
  expect(events[0]).toEqual({
    seq: 1,
    time: expect.stringMatching(/^\d{4}.*\.\d{3}Z$/),
    goalId: 1,
    type: "goal.queued",
  });
});

test("Ctrl-C stops following, and not the goal", { tags: "slow" }, async () => {
  const world = await createDaemonWorld({ worker: [hang()] });
  const child = world.start(["do the work"]);
  await world.model.nextRequest();
  for await (const chunk of child.stderr.iterator({ destroyOnReturn: false })) if (/Attempt 1/.test(chunk)) break;

  child.kill("SIGINT");

  expect(await once(child, "exit")).toEqual([130, null]);
  expect((await world.goal("show", 1)).status).toBe("running");
  await world.goal("cancel", 1);
  expect((await world.raw(["wait", 1])).code).toBe(4);
});

test("init writes the detected checks once", async () => {
  const world = await createDaemonWorld(typeScriptProject());

  expect(await world.goal("init")).toMatchObject({ created: true, checks: { typecheck: "npm run typecheck" } });
  world.put({ ".goal/config.yaml": `${world.read(".goal/config.yaml")}# Mine\n` });

  expect((await world.raw(["init"])).out).toContain("left as it is.\nChecks:\n  typecheck: npm run typecheck\n");
  expect((await world.goal("init")).created).toBe(false);
  expect(world.read(".goal/config.yaml")).toContain("# Mine");
});

test("a detected command that the settings list under another name runs once", async () => {
  const world = await createDaemonWorld({ ...testedProject(), settings: { checks: { all: "npm test" } } });

  expect((await world.goal("init")).checks).toEqual({ all: "npm test" });
});

describe("doctor", () => {
  test("shows why a check fails", async () => {
    const world = await createDaemonWorld({
      files: { ".goal/config.yaml": "checks:\n  test: sh t.sh\n", "t.sh": "echo no version module; exit 1" },
    });

    expect((await world.raw(["doctor"])).out).toMatch(/in a fresh workspace \(\w+\): no version module/);
  });

  const statuses = ({ results }) => Object.fromEntries(results.map(({ name, status }) => [name, status]));

  test("runs the checks and has the model call a tool", async () => {
    const settings = {
      checks: { lint: "true", test: "exit 1" },
      models: { "openai-chat/scripted": { price: { input: 1, output: 1 } } },
      agents: { named: { command: "sh" }, placed: { command: "/bin/sh" } },
    };
    const world = await createDaemonWorld({ settings, worker: [call("read_file", { path: "README.md" })] });

    const { code, json } = await world.run(["doctor"]);

    expect(statuses(json)).toMatchObject({ git: "ok", lint: "ok", test: "warn", model: "ok" });
    expect(statuses(json)).toMatchObject({ "agent named": "ok", "agent placed": "ok" });
    expect(code).toBe(0);
  });

  test("warns of what limits goals without stopping them, and fails on an old git", { tags: "slow" }, async () => {
    const worker = () => call("read_file", { path: "README.md" });
    const world = await createDaemonWorld({ git: false, settings: { sandbox: "off" }, worker });
    const warnings =
      /^warn +git .*no branch.\nwarn +sandbox .*own rights.\nwarn +checks .*\n.*goal init\nwarn +model .*price.*\n\nGoals can run, but/;
    await expectOutputs(world, [[["doctor"], 0, warnings]]);

    const bin = scratch({ git: "#!/bin/sh\necho git version 2.25.1\n" });
    const old = await world.raw(["doctor"], { env: { PATH: `${bin}:${process.env.PATH}` } });
    expect([old.code, old.out]).toEqual([1, expect.stringMatching(/^fail +git .*2.25.1 is too old. Install git 2.32/)]);
  });

  test("says how to mend a check that cannot run and a model that cannot work", { tags: "slow" }, async () => {
    const world = await createDaemonWorld({
      settings: { checks: { lint: "no-such-linter" }, agents: { absent: { command: "no-such-agent" } } },
      worker: [say("Hello!"), httpError(401, "authentication_error")],
    });

    const { code, out } = await world.raw(["doctor"]);
    expect(out).toMatch(/fail +lint .*`no-such-linter`.*Install it[\s\S]*fail +model .*no valid tool call/);
    expect(out).toMatch(/fail +agent absent `no-such-agent` is not on your PATH/);
    expect(code).toBe(1);

    const again = await world.raw(["doctor"]);
    expect(again.out).toMatch(/fail +model .*OPENAI_API_KEY/);
    expect(again.out).not.toContain(KEY);
  });
});
