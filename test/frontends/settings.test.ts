import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENT_TOOLS } from "../../src/agent/tools/index.ts";
import { BUILT_IN_TOOLS } from "../../src/base/config/tool-names.ts";
import { inEveryConversation, shell, write } from "../support/projects.ts";
import { put } from "../support/scratch.ts";
import { createWorld, expectDone } from "../support/world.ts";

const WRITE = ["write b", "--until", "test -f b.txt", "--no-cache"];
const worker = inEveryConversation(write("b.txt", "b\n"));

test("a project's deny rules and lower limits hold before any trust", async () => {
  const settings = "limits:\n  maxCost: 0.25\npermissions:\n  deny: run_command(rm *), run_command(git push*)\n";
  const world = await createWorld({
    files: { "a.txt": "a\n", ".goal/config.yaml": settings },
    worker: inEveryConversation(shell("rm a.txt"), write("b.txt", "b\n")),
  });

  const { json, err } = await world.run(WRITE);

  expect(world.filesOf(json)).toContain("a.txt");
  expect(json.limits.maxCostUsd).toBe(0.25);
  expect(err).not.toContain("Skipped");
});

test("a deny rule that could not hold is refused, and one in another agent's syntax is named", {
  tags: "slow",
}, async () => {
  const world = await createWorld();
  function runWith(rule) {
    world.put({ ".goal/config.yaml": `permissions:\n  deny: ${rule}\n` });
    return world.raw(["write b", "--run", "touch b.txt"]);
  }

  for (const rule of ["read_file(./private/*)", "write_file(migrations/)", "edit_file(/src/*)"])
    expect(await runWith(rule)).toMatchObject({ code: 2, err: expect.stringContaining(`"${rule}", which would not`) });

  const { err } = await runWith("run_command(git push:*), run_command(npm run deploy:*)");
  expect(err).toContain('write "run_command(git push*)"');
  expect(err).not.toContain("deploy");
});

test("a rule may name each of the worker's tools", () => {
  expect(BUILT_IN_TOOLS).toEqual(expect.arrayContaining(AGENT_TOOLS.map(({ name }) => name)));
});

test("a file with nearly the right name is refused by that name", async () => {
  const world = await createWorld();
  const inProject = [".goal/config.yml", ".goal/config.json", ".goal.yaml", ".goal/teams/mine.yaml"];

  for (const [folder, name] of [...inProject.map((each) => [world.folder, each]), [world.state, "config.yml"]]) {
    put(folder, { [name]: "{}" });
    const { code, err } = await world.raw(["write b", "--run", "touch b.txt"]);
    expect([code, err]).toEqual([2, expect.stringContaining(`does not read ${join(folder, name)}`)]);
    rmSync(join(folder, name));
  }
});

test("an untrusted goal file keeps its stricter mode", async () => {
  const world = await createWorld({
    files: { "goals/look.md": "---\nmode: ask\nnetwork: true\n---\nWrite b\n" },
    worker,
  });

  const { json, err } = await world.run(["-f", "look"]);

  expect(json).toMatchObject({ status: "blocked", reason: "approval" });
  expect(err).toContain("Skipped `network` in");
});

test("a text that starts with a dash is pointed to --, and a second --run is refused", { tags: "slow" }, async () => {
  const world = await createWorld();

  for (const text of ["- fix a\n- fix b", "--quiet is ignored", "-V is wrong", "-p is wrong", "--zzz"]) {
    expect(await world.raw([text]), text).toMatchObject({ code: 2, err: expect.stringContaining("goal -- ") });
  }
  expect((await world.raw(["write b", "--run", "a", "--run", "b"])).err).toContain("only once");

  const { out } = await world.raw(["--json", "--key", "- a key", "--run", "touch b.txt", "--", "-V is wrong"]);
  expect(JSON.parse(out)).toMatchObject({ status: "done", text: "-V is wrong" });
});

test("the project's instructions reach the worker, or the user is told why not", { tags: "slow" }, async () => {
  const world = await createWorld({ files: { ".gitignore": "AGENTS.md\n" }, worker });
  async function runWith(files) {
    world.put(files);
    const { json, err } = await world.run(WRITE);
    expectDone(json);
    for (const name of Object.keys(files)) rmSync(join(world.folder, name));
    return { err, sent: world.workerRequests().at(-1).text };
  }
  const filler = (lines) => "Keep it simple, and test it too.\n".repeat(lines);

  expect((await runWith({ "AGENTS.md": `${filler(500)}HERON\n${filler(500)}` })).sent).toContain("HERON");

  const long = await runWith({ "agents.md": Buffer.from(`IBIS caf\xe9\n${filler(1500)}`, "latin1") });
  expect(long.sent).toMatch(/IBIS[\s\S]*agents\.md goes on.*line 1213/);
  expect(long.err).toMatch(/agents\.md are lost[\s\S]*agents\.md is longer than 40,000/);

  symlinkSync(join(world.root, "home/.gitconfig"), join(world.folder, "CLAUDE.md"));
  const unread = await runWith({ "AGENTS.md": Buffer.from("EGRET", "utf16le") });
  expect(unread.err).toMatch(/not get AGENTS\.md, since it is not UTF-8[\s\S]*not get CLAUDE\.md, since it is a link/);
  expect(unread.sent).not.toContain("dev@example.com");
});

test("skills that were written for other agents are read, and one that git ignores is named", {
  tags: "slow",
}, async () => {
  const skill = (matter) => `---\n${matter}\n---\nDo it.\n`;
  const world = await createWorld({ files: { ".gitignore": "private/\n" }, worker });
  world.put({
    ".claude/skills/fix/SKILL.md": skill("argument-hint: [a] [b]\ndescription: Use when: HERON #12 fails"),
    ".claude/skills/lower/skill.md": skill("Description: >\n  IBIS\nallowed-tools:\n- Bash(a: b): c: d"),
    ".claude/skills/manual/SKILL.md": skill("description: EGRET\ndisable-model-invocation: true"),
    ".claude/skills/private/SKILL.md": skill("description: Mine"),
  });

  const { err } = await world.run(WRITE);

  expect(world.workerRequests()[0].text).toContain("# Skills\n- fix: Use when: HERON #12 fails\n- lower: IBIS\n\n");
  expect(err).toContain("The agent does not get .claude/skills/private/SKILL.md");
});
