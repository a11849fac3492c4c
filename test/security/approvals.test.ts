import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createsFile, runSql } from "../support/daemon.ts";
import { inEveryConversation, shell, write } from "../support/projects.ts";
import { needs } from "../support/scratch.ts";
import { calls, createDaemonWorld, createWorld, expectDone, GOAL, say } from "../support/world.ts";

const pending = (goal) => goal.approvals.find(({ status }) => status === "pending");
const lastResults = (world) => world.workerRequests().at(-1).results;
const NO_MODEL = { GOAL_MODEL: "", OPENAI_API_KEY: "", OPENAI_BASE_URL: "" };

test("an approval frees the worker, survives a restart, and covers exactly one call once", async () => {
  const send = shell("echo sent | tee -a sent.txt");
  const world = await createDaemonWorld({
    settings: { concurrency: 1, permissions: { ask: ["run_command(tee *)"] } },
    worker: [calls(shell("echo before >> sent.txt"), send, send)],
  });

  const { json: parked, code } = await world.run(["send the note"]);
  expect([code, parked.status, parked.reason]).toEqual([3, "blocked", "approval"]);
  expect(parked.approvals).toMatchObject([{ id: 1, tool: "run_command", args: send.calls[0].args, rules: [] }]);
  expect((await world.raw(["status"])).out).toMatch(/tee -a sent.txt.*goal approve 1 or goal deny 1/);
  expectDone(await world.goal("other work", ...createsFile("other.txt")));

  await world.goal("daemon", "restart");
  expect(await world.run(["approve", 1, "--always"])).toMatchObject({
    code: 2,
    json: { error: expect.stringContaining("ask rule") },
  });
  expect(await world.goal("approve", 1)).toMatchObject({ id: 1, status: "approved" });
  expect(pending(await world.goal("wait", parked.id)).id).toBe(2);
  for (const id of [1, 9]) expect((await world.run(["approve", id])).code).toBe(2);

  await world.run(["deny", 2, "Once is plenty"], { env: NO_MODEL });
  const goal = await world.goal("wait", parked.id);
  expectDone(goal);
  expect([goal.attempts, world.workerRequests().length, world.fileOf(goal, "sent.txt")]).toEqual([
    1,
    2,
    "before\nsent\n",
  ]);
  expect(lastResults(world).at(-1)).toContain("The user denied this call: Once is plenty");
});

test("an approval expires, ends with its goal, and can become a rule from a shell with no key", {
  tags: "slow",
}, async () => {
  const world = await createWorld({ worker: inEveryConversation(write("a.txt", "a\n")) });
  await world.goal("write a file", "--mode", "ask");

  runSql(world, "UPDATE approvals SET expires_at = 1");
  expect(await world.goal("show", 1)).toMatchObject({
    message: expect.stringMatching(/expired.*goal retry 1/s),
    approvals: [{ status: "expired" }],
  });
  expect((await world.raw(["approve", 1])).err).toContain("has expired");
  await world.goal("retry", 1);
  expect(pending(await world.goal("wait", 1)).id).toBe(2);

  await world.goal("cancel", 1);
  expect((await world.run(["approve", 2])).code).toBe(2);
  await world.goal("retry", 1);
  await world.goal("wait", 1);

  await world.run(["approve", 3, "--always"], { env: NO_MODEL });
  expectDone((await world.run(["wait", 1], { env: NO_MODEL })).json);
  expect(readFileSync(join(world.state, "config.yaml"), "utf8")).toContain("write_file(a.txt)");
  expect(await world.goal("write it again", "--mode", "ask")).toMatchObject({ status: "done", approvals: [] });
});

/** Runs the command on a terminal. */
function onTerminal(world, args) {
  const command = `'${process.execPath}' '${GOAL}' ${args}`;
  const child = spawn("script", ["-qec", command, "/dev/null"], {
    cwd: world.folder,
    env: { ...world.env, NO_COLOR: "1" },
  });
  onTestFinished(() => void child.kill());
  const terminal = { screen: "", closed: once(child, "close"), answer };
  child.stdout.setEncoding("utf8").on("data", (text) => {
    terminal.screen += text;
  });

  let read = 0;
  async function answer(question, line, meanwhile) {
    while (!terminal.screen.includes(question, read)) await once(child.stdout, "data");
    read = terminal.screen.indexOf(question, read) + question.length;
    await meanwhile?.();
    child.stdin.write(`${line}\n`);
  }
  return terminal;
}

test("whoever follows a goal on a terminal is asked there, and sees the whole call", {
  tags: "tools",
}, async (context) => {
  needs(context, "script -qec true /dev/null");
  const sly = shell("echo '\x1b]0;title\x07\n  y  fake' > c.txt");
  const world = await createWorld({
    worker: [write("a.txt", "a"), write("b.txt", "b"), write("b.txt", "bb"), sly, write("d.txt", "d"), write("e", "e")],
  });

  const terminal = onTerminal(world, "'write some files' --mode ask");
  await terminal.answer("for later:", "y");
  await terminal.answer("for later:", "a");
  await terminal.answer("for later:", "n");
  await terminal.answer("Why not?", "Too sly");
  await terminal.answer("for later:", "n", () => world.goal("approve", 4));
  await terminal.answer("for later:", "");

  expect((await terminal.closed)[0]).toBe(3);
  expect(terminal.screen).toContain("\\u{1b}]0;title");
  expect(terminal.screen).not.toMatch(/^ {2}y {2}fake/m);
  expect(terminal.screen).not.toContain("\x1b]");
  expect(terminal.screen).toContain("Approval 4 was approved in the meantime");
  const statuses = (await world.goal("show", 1)).approvals.map(({ status }) => status);
  expect(statuses).toEqual(["approved", "approved", "denied", "approved", "pending"]);
  expect(lastResults(world).join()).toContain("Too sly");
});

test("text from a model or a command cannot drive the terminal", { tags: "slow" }, async () => {
  const escapes = "\x1b]0;title\x07\x1b[2J\x9b2J\r";
  const world = await createWorld({
    worker: [
      shell(`printf 'out\\033[2J\\033]0;title\\007'; echo '${escapes}'`),
      say(`CANNOT: no. To go on: goal retry 1 ${escapes.trim()}`),
    ],
  });

  const printed = [await world.raw(["try something"])];
  printed.push(...(await Promise.all([["show", 1], ["logs", 1], ["status"], ["list"]].map((args) => world.raw(args)))));
  expect(printed[0].out).toContain("CANNOT");
  for (const { out, err } of printed) expect(out + err).not.toMatch(/[^\P{Cc}\n\t]/u);
});
