import { expect, test } from "vitest";
import { createWorld } from "../support/world.ts";

const skill = (description, body = "Do it.") => `---\ndescription: ${description}\n---\n${body}\n`;

test("goal skills lists what a worker would be offered, and says why the rest is not", async () => {
  const world = await createWorld();
  expect((await world.raw(["skills"])).out).toContain("no skills");

  world.put({
    ".gitignore": "private/\n",
    ".agents/skills/goald/SKILL.md": (await world.goal("mcp", "--skill")).text,
    ".agents/skills/ship/SKILL.md": skill("Cuts a release"),
    ".agents/skills/broken/SKILL.md": "No front matter.\n",
    ".claude/skills/ship/SKILL.md": skill("Another", "Do it otherwise."),
    ".claude/skills/private/SKILL.md": skill("Mine alone"),
  });
  const { json, err, code } = await world.run(["skills"]);
  expect([code, json]).toEqual([
    0,
    [
      { name: "goald", description: expect.stringContaining("queue"), path: ".agents/skills/goald/SKILL.md" },
      { name: "ship", description: "Cuts a release", path: ".agents/skills/ship/SKILL.md" },
    ],
  ]);
  expect(err).toMatch(/private\/SKILL.md, since git ignores[\s\S]*broken\/SKILL.md needs front[\s\S]*same name/);

  world.configure({ copyFiles: [".claude/skills/private"] });
  expect((await world.raw(["skills"])).out).toMatch(/private +.claude\/skills\/private\/SKILL.md +Mine alone/);
});
