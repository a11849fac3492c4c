// A scratch home and project, the built command, and a scripted model that is loaded as a module.
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const GOAL = resolve("dist/goal.js");

/** A model with no price is counted at a high one, so a long benchmark would reach a cost cap. */
const FREE = { price: { input: 0, output: 0 } };
const MODELS = { "custom/bench": FREE, "openai-chat/instant": FREE };

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** `model` is the source of a model's `complete` function. */
export async function withScratchProject({ files = { "README.md": "# Sample\n" }, model, settings = {} }, work) {
  const root = mkdtempSync(join(tmpdir(), "goal-bench-"));
  const [home, project] = [join(root, "home"), join(root, "project")];
  const scripted = model && { model: "custom/bench", modules: ["model.mjs"] };
  writeFiles(home, {
    "model.mjs": `export default { models: [{ name: "bench", complete: ${model} }] };`,
    "config.yaml": JSON.stringify({ models: MODELS, ...scripted, ...settings }),
  });
  writeFiles(project, files);

  const env = { PATH: process.env.PATH, HOME: root, GOAL_HOME: home };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@localhost", ...args], { cwd: project, env });
  const goal = (...args) =>
    new Promise((done) =>
      execFile(process.execPath, [GOAL, ...args, "--json"], { cwd: project, env }, (_, out) => done(JSON.parse(out))),
    );
  for (const args of [
    ["init", "-q", "-b", "main"],
    ["add", "--all"],
    ["commit", "-qm", "Start"],
  ])
    git(...args);

  try {
    await goal("trust");
    return await work({ root, home, project, env, git, goal });
  } finally {
    await goal("daemon", "stop");
    rmSync(root, { recursive: true, force: true });
  }
}
