import { expect, test } from "vitest";
import { linkPackages, linkVenv } from "../support/toolchains.ts";
import { createWorld } from "../support/world.ts";

const LET = "let count = 1;\nconsole.log(count);\n";

test.for([
  {
    tool: "eslint",
    files: {
      "package.json": { scripts: { lint: "eslint ." } },
      "eslint.config.mjs": 'export default [{ rules: { "prefer-const": "error" } }];\n',
      "a.js": LET,
    },
    install: (context, folder) => linkPackages(context, folder, ["eslint"]),
    fixed: ["a.js", "const count"],
  },
  {
    tool: "biome",
    files: {
      "package.json": { scripts: { lint: "biome lint" } },
      "biome.json": { linter: { rules: { style: { useConst: "error" } } } },
      "a.js": LET,
    },
    install: (context, folder) => linkPackages(context, folder, ["@biomejs/biome"]),
    fixed: ["a.js", "const count"],
  },
  {
    tool: "ruff",
    files: { ".gitignore": ".venv/\n", "pyproject.toml": "[tool.ruff]\n", "a.py": 'print(f"hello")\n' },
    install: linkVenv,
    fixed: ["a.py", 'print("hello")'],
  },
])(
  "with no model, $tool repairs what it reports",
  { tags: "tools" },
  async ({ files, install, fixed: [file, text] }, context) => {
    const world = await createWorld({ files, install: (folder) => install(context, folder) });

    const goal = await world.goal("fix lint errors");

    expect(goal).toMatchObject({ status: "done", evidence: "proven", attempts: 0 });
    expect(world.fileOf(goal, file)).toContain(text);
  },
);

test("a fixer's work is dropped when the findings do not go down, and its crash is explained", {
  tags: "tools",
}, async (context) => {
  const rule = `{ meta: { fixable: "code" }, create: (context) => ({ Literal: (node) => context.report({ node, message: "No.", fix: (fixer) => fixer.replaceText(node, String(node.value + 1)) }) }) }`;
  const config = `export default [{ files: ["a.js"], plugins: { own: { rules: { never: ${rule} } } }, rules: { "own/never": "error" } }];\n`;
  const files = { "package.json": { scripts: { lint: "eslint ." } }, "eslint.config.mjs": config, "a.js": LET };
  const world = await createWorld({ files, install: (folder) => linkPackages(context, folder, ["eslint"]) });

  expect(await world.goal("fix lint errors")).toMatchObject({ reason: "no_model", changed: false });
  expect((await world.raw(["logs", 1])).out).toContain("Checking the change");

  world.put({ "eslint.config.mjs": `${config}if (process.argv.includes("--fix")) throw new Error("not today");\n` });
  expect((await world.goal("fix lint errors")).reason).toBe("no_model");
  expect((await world.raw(["logs", 2])).out).toContain(
    "not enough: the fixer for `npm run lint` crashed with exit code 2: Error: not today",
  );
});
