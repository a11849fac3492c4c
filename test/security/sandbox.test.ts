import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BROKEN_BUBBLEWRAP, isRunning, pathWithBubblewrap, uniqueSleep } from "../support/processes.ts";
import { shell, write } from "../support/projects.ts";
import { needs, put, scratch } from "../support/scratch.ts";
import { calls, createDaemonWorld, createWorld, expectDone, KEY, SANDBOX } from "../support/world.ts";

test("the sandbox hides state and credentials, has no network, and shows what is on PATH", {
  tags: "tools",
}, async (context) => {
  needs(context, SANDBOX);
  const tools = scratch({
    "kit/bin/mine": '#!/bin/sh\ncat "$(dirname "$0")/../share/word"\n',
    "kit/share/word": "visible\n",
  });
  put(tools, { ".gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n" });
  const world = await createWorld({ worker: [], env: { PATH: `${tools}/kit/bin:${process.env.PATH}`, HOME: tools } });
  put(tools, { ".ssh/id_rsa": "private\n", ".npmrc": "private\n" });
  const before = world.fingerprint();
  const commands = [
    "mine",
    `cat ~/.ssh/id_rsa ~/.npmrc; ls ${world.state}`,
    `node -e 'fetch("${world.model.url}").then(() => console.log("reached"), () => console.log("offline"))'`,
    `echo x > ${world.root}/outside; echo x > ${tools}/outside; echo x > ${world.folder}/inside`,
  ];
  world.scripts.worker = [calls(...commands.map((command) => shell(command)))];

  const goal = await world.goal("look around");

  const [tool, secrets, network] = world.workerRequests()[1].results;
  expect([tool, network]).toEqual(["visible\n[exit code 0]", "offline\n[exit code 0]"]);
  expect(secrets).not.toMatch(/private|goal\.db/);
  expect([world.root, tools].filter((folder) => existsSync(join(folder, "outside")))).toEqual([]);
  expect(world.filesOf(goal)).toContain("inside");
  expect(world.fingerprint()).toEqual(before);
});

describe.each(["auto", "off"])("with sandbox: %s", (sandbox) => {
  test("commands get no secrets, no input, bounded time and bounded output", {
    tags: sandbox === "auto" ? "tools" : [],
  }, async (context) => {
    if (sandbox === "auto") needs(context, SANDBOX);
    const [left, slow] = [uniqueSleep(), uniqueSleep()];
    const commands = [
      shell("env"),
      shell("cat; git commit -q --allow-empty; echo returned"),
      shell(`${left} & echo returned`),
      shell(`echo began; (trap '' TERM; ${slow}) & wait`, { timeout_seconds: 1 }),
      shell("echo first; head -c 50000000 /dev/zero | tr '\\0' x; echo; echo last"),
    ];
    const world = await createWorld({
      settings: { sandbox },
      env: { DEPLOY_TOKEN: "canary-0123456789" },
      worker: [calls(...commands), write("a.txt", "a")],
    });

    expectDone(await world.goal("try the shell"));

    const [env, input, background, timeout, flood] = world.workerRequests()[1].results;
    expect(env).toContain("PATH=");
    expect(env).not.toMatch(new RegExp(`canary|${KEY}|redacted|GOAL_HOME`));
    expect(input).toContain("returned");
    expect([background, timeout]).toEqual([
      expect.stringMatching(/^returned\n.*\n\[exit code 0]$/),
      expect.stringMatching(/^began\n.*\n\[stopped after 1 seconds]$/),
    ]);
    expect(flood).toMatch(
      /^first\nx+\n\[… \d+ bytes left out …\]\nx+\nlast\n\[exit code 0; more of the output is in \.git\/output-\w+\.txt\]$/,
    );
    expect([left, slow].filter(isRunning)).toEqual([]);
  });

  test("commands end with a daemon that is killed", { tags: sandbox === "auto" ? "tools" : [] }, async (context) => {
    if (sandbox === "auto") needs(context, SANDBOX);
    const sleep = uniqueSleep();
    const world = await createDaemonWorld({ settings: { sandbox } });
    await world.goal("take a while", "-d", "--run", `${sleep} & wait`);
    await expect.poll(() => isRunning(sleep), { timeout: 30_000 }).toBe(true);

    process.kill((await world.goal("daemon", "status")).pid, "SIGKILL");

    await expect.poll(() => isRunning(sleep), { timeout: 30_000 }).toBe(false);
  });
});

describe("where there is no sandbox", () => {
  test("nothing is queued until the project is trusted, whatever it says itself, and never with `sandbox: require`", async () => {
    const world = await createWorld({
      env: { PATH: pathWithBubblewrap(BROKEN_BUBBLEWRAP) },
      settings: { sandbox: "auto" },
    });

    const refused = await world.run(["make a file", "--run", "touch a"]);
    expect([refused.code, refused.json.error]).toEqual([2, expect.stringMatching(/No permissions.*goal trust/s)]);

    const other = world.project("other", { ".goal/config.yaml": "sandbox: off\n" });
    const { code, err } = await other.raw(["make a file", "--run", "touch a"]);
    expect([code, err]).toEqual([2, expect.stringContaining("Skipped sandbox")]);
    expect(await world.goal("list")).toEqual([]);

    await world.goal("trust");
    expect(await world.goal("make a file", "--run", "touch a")).toMatchObject({
      status: "done",
      receipt: { sandbox: "none" },
    });

    world.configure({ sandbox: "require" });
    expect((await world.run(["make a file", "--run", "touch a"])).code).toBe(2);
  });

  test("a wrapper goes around every command", async () => {
    const world = await createWorld({ settings: { sandbox: { wrapper: ["env", "WRAPPED=yes"] } } });

    const goal = await world.goal(
      "make a file",
      "--run",
      "echo $WRAPPED > a",
      "--until",
      "grep -q yes a && test $WRAPPED",
    );

    expect(goal).toMatchObject({ evidence: "proven", receipt: { sandbox: "wrapper" } });
  });
});
