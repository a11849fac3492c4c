// Runs all that a release must pass, and then packs it. It never publishes.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

const GOAL = [process.execPath, "dist/goal.js"];

function stop(why) {
  console.error(`No release: ${why}`);
  process.exit(1);
}

function run(program, ...args) {
  const command = [program, ...args].join(" ");
  console.log(`\n$ ${command}`);
  if (spawnSync(program, args, { stdio: "inherit" }).status !== 0) stop(`\`${command}\` failed.`);
}

function requireCleanTree() {
  const changes = execFileSync("git", ["status", "--porcelain", "--untracked-files=all"], { encoding: "utf8" });
  if (changes) stop(`these changes are not committed. Commit or remove them.\n${changes.trimEnd()}`);
}

/** By goald's own rules for choosing one. It asks the model nothing. */
async function hasModel() {
  const { build } = await import("esbuild");
  const contents = `
    import { chooseModel } from "./src/base/config/model-choice.ts";
    import { findPaths } from "./src/base/paths.ts";
    import { loadUserSettings } from "./src/base/config/settings.ts";
    import { withEnvFile } from "./src/base/config/stored-keys.ts";
    const paths = findPaths(process.env);
    console.log(chooseModel(undefined, await loadUserSettings(paths), withEnvFile(paths, process.env)) !== null);`;
  const options = { bundle: true, platform: "node", format: "esm", packages: "external", write: false };
  const [{ text: input }] = (await build({ ...options, stdin: { contents, resolveDir: process.cwd() } })).outputFiles;
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module"], { input, encoding: "utf8" }));
}

requireCleanTree();
for (const script of ["setup", "lint", "typecheck", "layers", "test:full"]) run("npm", "run", script);
run(...GOAL, "eval", "gate");

if (!existsSync("evals/tasks/baseline.json")) console.log("\nThe tasks gate is left out: it has no baseline.json.");
else if (!(await hasModel())) console.log("\nThe tasks gate is left out: no model is set.");
else run(...GOAL, "eval", "gate", "tasks");

requireCleanTree();
run("npm", "pack");
