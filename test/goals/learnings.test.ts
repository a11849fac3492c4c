import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectOutputs } from "../support/output.ts";
import { createWorld } from "../support/world.ts";

const texts = (learnings) => learnings.map(({ text }) => text);
const TOKEN = `ghp_${"a1".repeat(18)}`;

test("a person adds, finds, edits, pins, rolls back and forgets learnings", { tags: "slow" }, async () => {
  const world = await createWorld({ settings: { memory: { limit: 1, tokens: 5 } } });
  const other = world.project("other", {});

  const pnpm = await world.goal(
    "learnings",
    "add",
    "Use pnpm to add dependencies",
    "--tag",
    "Deps",
    "--trigger",
    "npm i",
  );
  expect(pnpm).toMatchObject({ tags: ["deps"], triggers: ["npm i"], state: "unproven", sourceGoalId: null });
  expect((await world.raw(["learnings", "add", "use pnpm to add a dependency"])).out).toContain(
    `known as learning ${pnpm.id}`,
  );

  const masked = await world.run(["learnings", "add", `Publish with ${TOKEN} \u001b[2J`]);
  expect(masked.json.text).toBe("Publish with [redacted] [2J");
  expect(masked.err).toMatch(/masked[\s\S]*memory.limit is 1/);

  await world.goal("learnings", "add", "Пиши коротко", "--team", "writer");
  expect(await other.goal("learnings")).toMatchObject([{ text: "Пиши коротко", scope: "team", project: null }]);
  expect(await other.goal("learnings", "--all", "--limit", 2)).toHaveLength(2);
  expect(texts(await world.goal("learnings", "dependency"))).toEqual([pnpm.text]);

  expect((await world.run(["learnings", "pin", pnpm.id])).err).toContain("does not fit");
  const edited = await world.raw(["learnings", "edit", pnpm.id, "Use yarn", "--scope", "everywhere"]);
  expect(edited.out).toBe("Edited learning 1 (everywhere; unproven, pinned): Use yarn\n");
  expect((await other.raw(["learnings", "list", "yarn"])).out).toMatch(/unproven, pinned +- +- +everywhere +Use yarn/);
  expect(await world.goal("learnings", "rollback", pnpm.id)).toMatchObject({ text: pnpm.text, project: pnpm.project });
  expect((await world.raw(["learnings", "show", pnpm.id])).out).toMatch(/Source +you[\s\S]*rolled back to version 2/);

  await expectOutputs(world, [
    [["learnings", "unpin", pnpm.id], 0, "Unpinned learning 1 (project; unproven)"],
    [["learnings", "forget", pnpm.id], 0, /Forgot learning 1 .*\n.*can bring it back/],
  ]);
  for (const [args, message] of [
    [["show", pnpm.id], "There is no learning"],
    [["add", "x".repeat(501)], "at most 500"],
    [["add", "x", "--team", "codr"], "coder"],
    [["add", "x", "--scope", "team"], "--team"],
    [["edit", masked.json.id, ""], "needs some words"],
    [["edit", masked.json.id], "Give new text"],
    [["edit", masked.json.id, "--scope", "team"], "needs a team"],
    [["add", "x", "--team", "coder", "--scope", "project"], "--team goes with"],
    [["add", "x", "--tag", "t".repeat(500)], "characters each"],
  ]) {
    expect(await world.run(["learnings", ...args])).toMatchObject({ code: 2, err: expect.stringContaining(message) });
  }
});

test("MEMORY.md carries learnings to a teammate and back", async () => {
  const [mine, theirs] = [await createWorld(), await createWorld()];
  const odd = "Templates hide <!-- notes --> ; keep them";
  await theirs.goal("learnings", "add", "Theirs came first");
  await mine.goal("learnings", "add", odd, "--trigger", "a; b, c --> 5%2C", "--pin");
  const cents = await mine.goal("learnings", "add", "Totals are cents");
  const wrong = await mine.goal("learnings", "add", "Skip the linter");
  await mine.goal("learnings", "export");
  const exported = mine.read("MEMORY.md");
  expect(await mine.goal("learnings", "import")).toMatchObject({ added: [], edited: [], unchanged: 3 });

  theirs.put({ "MEMORY.md": exported });
  const { added } = await theirs.goal("learnings", "import");
  expect(added[0]).toMatchObject({ text: odd, triggers: ["a; b, c --> 5%2C"], pinned: true, source: "import" });
  await theirs.goal("learnings", "edit", added[1].id, "Totals are whole cents");
  expect(await theirs.goal("learnings", "export")).toMatchObject({ added: 1, updated: 1 });

  // Neither what was forgotten nor a field that only this side changed is undone by their file.
  await mine.goal("learnings", "forget", wrong.id);
  expect((await mine.raw(["learnings", "pin", cents.id])).out).toContain("Pinned learning 2");
  mine.put({ "MEMORY.md": theirs.read("MEMORY.md").replace(/- Templates.*\n/, "") });
  expect(await mine.goal("learnings", "import")).toMatchObject({
    added: [{ text: "Theirs came first" }],
    edited: [{ id: cents.id, text: "Totals are whole cents", pinned: true }],
    skipped: [{ why: expect.stringContaining("forgotten") }],
    missing: [{ text: odd }],
  });
  await expectOutputs(mine, [
    [
      ["learnings", "import"],
      0,
      /1 skipped.\n {2}skipped line \d+: .*forgotten.*\nNo longer in.*\n {2}learning 1: Templ/,
    ],
    [["learnings", "export"], 0, /1 removed.\nPut back, since memory still has it: learning 1\./],
  ]);
  expect(mine.read("MEMORY.md")).not.toContain("linter");
});

test("a hand-written file is read well and kept, and a bad one changes nothing", { tags: "slow" }, async () => {
  const written = `---\ntags:\n  - notes\n---\n# Notes\n\nSome prose.\n\n* Start Postgres before\n  the tests\n1. Never:\n   - edit dist\n   - push to main\n\n* * *\n\`\`\`\n- code\n\`\`\`\n<!--\n- hidden\n-->\n`;
  const world = await createWorld({ files: { "MEMORY.md": `\ufeff${written.replaceAll("\n", "\r\n")}` } });
  const inFile = () => world.read("MEMORY.md").replaceAll("\r\n", "\n");

  await world.goal("learnings", "add", "Totals are cents");
  expect(await world.goal("learnings", "export")).toMatchObject({ added: 1, waiting: [9, 11] });
  expect(world.read("MEMORY.md")).toContain(written.replaceAll("\n", "\r\n"));

  world.put({ "MEMORY.md": inFile().replace("are cents", "are pence") });
  expect((await world.goal("learnings", "export")).waiting).toHaveLength(3);
  const { added, edited } = await world.goal("learnings", "import");
  expect(texts([...added, ...edited])).toEqual([
    "Start Postgres before the tests",
    "Never: edit dist; push to main",
    "Totals are pence",
  ]);

  await world.goal("learnings", "export");
  const good = inFile();
  expect(good).toMatch(/before\n {2}the tests <!-- id: \w{8} -->\n/);
  expect(await world.goal("learnings", "import")).toMatchObject({ unchanged: 3, missing: [] });

  const copy = good.split("\n").at(-2);
  for (const bad of [`- ${"long ".repeat(101)}`, "<<<<<<< HEAD", "```", "- x <!-- tags: a; colour: red -->", copy]) {
    world.put({ "MEMORY.md": `${good}- Fine\n${bad}\n` });
    const { code, err } = await world.run(["learnings", "import"]);
    expect([code, err]).toEqual([2, expect.stringContaining(`MEMORY.md:${good.split("\n").length + 1}: `)]);
  }
  expect(await world.goal("learnings")).toHaveLength(3);

  world.put({ "prose.md": "No list here\n", "more.md": `- Log in with ${TOKEN}\n`, "long.md": "- x\n".repeat(5001) });
  await expectOutputs(world, [
    [["learnings", "import", "none.md"], 2, "goal learnings export none.md"],
    [["learnings", "import", "prose.md"], 0, /has no bullets.*\n.*nothing to change/],
    [["learnings", "import", "long.md"], 2, "limit of 5,000 bullets"],
    [["learnings", "export", "prose.md/inner.md"], 2, "There is no folder"],
    [["learnings", "export", "more.md"], 0, /3 added.\n.*line 1\. .*goal learnings import more.md/],
    [
      ["learnings", "import", "more.md"],
      0,
      /more.md:1 holds a key.*\n.*1 added.*\n {2}added 4: Log in with \[redacted/,
    ],
  ]);

  const linked = world.project("linked", {});
  symlinkSync(join(world.folder, ".gitignore"), join(linked.folder, "MEMORY.md"));
  expect(await linked.goal("learnings", "export")).toEqual({ error: expect.stringContaining("outside the project") });
  expect(world.read(".gitignore")).not.toContain("Memory");
});

test("bullets under a ban keep their meaning through export and import", { tags: "slow" }, async () => {
  const world = await createWorld({
    files: { "MEMORY.md": "# Don't\n\n- edit dist\n- push to main\n- mock the clock\n" },
  });
  const { added } = await world.goal("learnings", "import");
  expect(texts(added)).toEqual(["Don't: edit dist", "Don't: push to main", "Don't: mock the clock"]);
  await world.goal("learnings", "export");

  await world.goal("learnings", "edit", added[1].id, "Don't: push to trunk");
  await world.goal("learnings", "edit", added[2].id, "Mock the clock");
  await world.goal("learnings", "add", "Totals are cents");
  expect(await world.goal("learnings", "export")).toMatchObject({ added: 1, updated: 2, restored: [] });
  const exported = world.read("MEMORY.md");
  expect(exported.replace(/ <!--.*/g, "")).toBe(
    "# Don't\n\n- edit dist\n- push to trunk\n\n# Learnings\n\n- Mock the clock\n- Totals are cents\n",
  );

  expect(await world.goal("learnings", "import")).toMatchObject({ added: [], edited: [], unchanged: 4 });
  await world.goal("learnings", "export");
  expect(world.read("MEMORY.md")).toBe(exported);

  const teammate = world.project("teammate", { "MEMORY.md": exported });
  expect(texts((await teammate.goal("learnings", "import")).added)).toEqual([
    "Don't: edit dist",
    "Don't: push to trunk",
    "Mock the clock",
    "Totals are cents",
  ]);
});
