import { expect, test } from "vitest";
import { shell, write } from "../support/projects.ts";
import { call, createWorld, expectDone, httpError, KEY, say } from "../support/world.ts";

const UNTIL = ["--until", "test -f a.txt"];
const LONG = { "long.txt": Array.from({ length: 900 }, (_, line) => `line ${line} of a long file`).join("\n") };

/** Reads a different part of a file at each step, with reasoning that has to go back, and then finishes. */
function reader(steps, summary) {
  let step = 0;
  return ({ tools }) => {
    if (!tools.length) return summary;
    if (++step > steps) return step === steps + 1 ? write("a.txt", "a") : undefined;
    return call(
      "read_file",
      { path: "long.txt", start_line: step, end_line: step + 60 },
      { reasoning: `Step ${step}.` },
    );
  };
}

test("500 steps fit in a window of 16,000 tokens, and every request holds the goal and the user's note", {
  tags: "slow",
}, async () => {
  const settings = { models: { "anthropic/scripted": { contextWindow: 16_000, price: { input: 0, output: 0 } } } };
  const world = await createWorld({
    files: LONG,
    api: "anthropic",
    settings,
    server: { window: 16_000 },
    worker: reader(500, say("Read a lot.")),
  });
  await world.goal("write the HERON file", "-d", ...UNTIL, "--max-steps", 600, "--max-tokens", "10M");
  await world.goal("note", 1, "Mind the EGRET.");

  expect(await world.goal("wait", 1)).toMatchObject({ status: "done", attempts: 1 });

  const own = world.workerRequests().filter(({ tools }) => tools.length);
  expect(own).toHaveLength(502);
  expect(own.every(({ text, tokens }) => text.includes("HERON") && tokens < 16_000)).toBe(true);
  expect(own.at(-1).text).toMatch(/EGRET[\s\S]*Read a lot\./);
  expect(own.at(-1).results.at(-2)).toContain("line 530 of");
});

test("with an unknown window, it recovers from the provider's overflow error, and from a summary that fails", {
  tags: "slow",
}, async () => {
  const world = await createWorld({
    files: LONG,
    api: "responses",
    server: { window: 4000 },
    worker: reader(25, httpError(400, "invalid_request_error")),
  });

  expect(await world.goal("write a file", ...UNTIL)).toMatchObject({ status: "done", attempts: 1 });
  expect(world.workerRequests().at(-1).text).toMatch(/earlier steps[\s\S]*read_file \{"path":"long\.txt"/);
});

test("one output that is larger than the window is cut, and a goal too long for it fails with the cure", {
  tags: "slow",
}, async () => {
  const world = await createWorld({ server: { window: 2500 }, worker: [shell("seq 5000"), write("a.txt", "a")] });

  expect(await world.goal("write a file", ...UNTIL)).toMatchObject({ status: "done", attempts: 1 });

  const before = world.model.requests.length;
  expect(await world.goal("write more ".repeat(1000), "--plan", "never")).toMatchObject({
    status: "failed",
    reason: "error",
    message: expect.stringMatching(/larger window.*goal retry 2$/s),
  });
  expect(world.model.requests).toHaveLength(before + 1);
});

test("a worker gets AGENTS.md and the skills' descriptions, and a skill's body when it asks", async () => {
  const files = {
    "AGENTS.md": "Use tabs.\n",
    "CLAUDE.md": "Use spaces.\n",
    ".claude/skills/ship/SKILL.md":
      "\ufeff---\r\nname: ship\r\ndescription: Use when: cutting a release\r\n---\r\nTag it first.\r\n",
    ".claude/skills/ship/scripts/tag.sh": "git tag\n",
    ".agents/skills/broken/SKILL.md": "No front matter.\n",
  };
  const world = await createWorld({ files, worker: [call("load_skill", { name: "ship" }), write("a.txt", "a")] });

  const { err } = await world.raw(["write a file", ...UNTIL]);

  const [first, second] = world.model.requests;
  expect(first.text).toMatch(/Use tabs\.[\s\S]*ship: Use when: cutting a release/);
  expect(first.text).not.toMatch(/Use spaces|Tag it first/);
  expect(second.results).toEqual(["Tag it first.\n\nIts files:\n.claude/skills/ship/scripts/tag.sh"]);
  expect(err).toContain("broken/SKILL.md needs front matter");
});

test("a question parks the goal, and the answer resumes the same attempt", async () => {
  const world = await createWorld({ worker: [call("ask_user", { question: "Which port?" }), write("a.txt", "a")] });

  const { code, json } = await world.run(["write a file", ...UNTIL]);
  expect([code, json.reason, json.message]).toEqual([
    3,
    "question",
    expect.stringMatching(/Which port\?\n.*goal answer 1/),
  ]);

  await world.goal("answer", 1, `8443, with the key ${KEY}`);
  const goal = await world.goal("wait", 1);
  expectDone(goal);
  expect([goal.attempts, world.model.requests[1].text]).toEqual([
    1,
    expect.stringContaining("8443, with the key [redacted]"),
  ]);
  expect(JSON.stringify(await world.goal("logs", 1))).not.toContain(KEY);
  expect((await world.raw(["answer", 1, "Again"])).code).toBe(2);
});
