// A goal of one edit on 5,000 files with 200 MiB of dependencies, beside the same runs of its check by hand.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { detectSandbox } from "../src/workspace/sandbox/detect.ts";
import { oneEdit, startInstantModel } from "./support/instant-model.ts";
import { median, report } from "./support/report.ts";
import { withScratchProject, writeFiles } from "./support/scratch-project.ts";

const CHECK = "node check.js";
const ALLOWED_MS = { overlay: 400, copy: 1000 };

const many = (count, file) => Object.fromEntries(Array.from({ length: count }, (_, number) => file(number)));
const files = {
  ".gitignore": "node_modules/\n",
  "package.json": "{}\n",
  "check.js": 'require("package-0/0.js");\nprocess.exitCode = require("./value.js") === 2 ? 0 : 1;\n',
  "value.js": "module.exports = 1;\n",
  ...many(4996, (number) => [`src/${number % 250}/${number}.js`, `exports.value = ${number};\n`.repeat(100)]),
};
const dependency = "/".repeat(40 * 1024);
const dependencies = many(5120, (number) => [`node_modules/package-${number % 256}/${number}.js`, dependency]);

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Puts a bubblewrap on PATH that refuses overlays, as those before 0.11 do. */
function refuseOverlays({ root, env }) {
  const real = execFileSync("sh", ["-c", "command -v bwrap"], { env, encoding: "utf8" }).trim();
  writeFiles(root, { "bin/bwrap": `#!/bin/sh\ncase "$*" in *--overlay-src*) exit 1;; esac\nexec ${real} "$@"\n` });
  chmodSync(join(root, "bin/bwrap"), 0o755);
  env.PATH = `${join(root, "bin")}:${env.PATH}`;
}

async function measure({ goal, project, env }, runs) {
  let latest = 0;
  const once = async () => {
    const { id, status, message } = await goal("make the value 2", "--until", CHECK, "--no-cache");
    if (status !== "done") throw new Error(`The goal is ${status}: ${message}`);
    latest = id;
  };

  const firstMs = Math.round(await timed(once));
  const checks = (await goal("logs", String(latest))).filter(({ type }) => type === "check.started");
  const byHand = () => checks.map(() => spawnSync("sh", ["-c", CHECK], { cwd: project, env }));

  const [ours, beside] = [[], []];
  while (ours.length < runs) {
    ours.push(await timed(once));
    beside.push(await timed(byHand));
  }
  const detail = { moreMs: Math.round(median(ours) - median(beside)), firstMs };
  return {
    ours: median(ours),
    beside: median(beside),
    against: `${checks.length} checks by hand`,
    unit: "ms",
    better: "lower",
    detail,
  };
}

const model = await startInstantModel(oneEdit("value.js", "module.exports = 2;\n"));
await withScratchProject({ files }, async (machine) => {
  Object.assign(machine.env, model.env);
  writeFiles(machine.project, dependencies);

  const sandbox = detectSandbox("auto", machine.env.PATH, { state: machine.env.GOAL_HOME, project: machine.project });
  if (sandbox.guarantees.hasOverlays) {
    const row = await measure(machine, 7);
    report({ name: "overlay", ...row, target: (row.beside + ALLOWED_MS.overlay) / row.beside });
    refuseOverlays(machine);
  } else console.error("There is no overlay here, so only the copy is measured.");
  const row = await measure(machine, 7);
  report({ name: "copy", ...row, target: (row.beside + ALLOWED_MS.copy) / row.beside });
});
