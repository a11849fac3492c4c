// Shows that each harness case fails once its mechanism is switched off: node scripts/ablate.mjs [case…]
import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "yaml";
import { bundleCommand } from "./bundle-command.mjs";

const JOBS = 3;
const root = join(import.meta.dirname, "..");
const ablations = parse(readFileSync(join(root, "scripts/ablations.yaml"), "utf8"));
const cases = readdirSync(join(root, "evals/harness")).filter((name) => name !== "README.md");
const asked = process.argv.slice(2);
const names = asked.length ? asked : [...new Set([...cases, ...Object.keys(ablations)])];

const source = (file) => readFileSync(join(root, file), "utf8");

function findAblationError(name) {
  if (!cases.includes(name)) return "there is no such case in evals/harness";
  if (!ablations[name]) return "it has no entry in scripts/ablations.yaml";

  const { file, find } = ablations[name];
  const times = source(file).split(find).length - 1;
  return times === 1 ? undefined : `\`${find}\` occurs ${times} times in ${file}. Mend scripts/ablations.yaml`;
}

const mutation = ({ file, find, replace }) => ({
  name: "ablation",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.ts$/ }, ({ path }) =>
      path === join(root, file) ? { contents: source(file).replace(find, () => replace), loader: "ts" } : undefined,
    ),
});

/** Builds the command into a package of its own, and gives the trials of these cases there. */
async function runAblatedTrials(wanted, plugins) {
  const folder = mkdtempSync(join(tmpdir(), "goal-ablate-"));
  try {
    for (const part of ["package.json", "data", ...wanted.map((name) => `evals/harness/${name}`)])
      cpSync(join(root, part), join(folder, part), { recursive: true });
    symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
    await bundleCommand(join(folder, "dist"), plugins);

    const env = { PATH: process.env.PATH, HOME: folder, GOAL_HOME: join(folder, "state") };
    const args = ["dist/goal.js", "eval", "gate", "--json"];
    const { out, err } = await new Promise((resolve) =>
      execFile(process.execPath, args, { cwd: folder, env }, (_, out, err) => resolve({ out, err })),
    );
    const trials = JSON.parse(out || "{}").run?.allTrials;
    if (!trials) throw new Error(`The gate did not run for ${wanted.join(", ")}:\n${out}${err}`);
    return trials;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A failure shows something only if the case passes untouched, and if it is an expectation that fails. */
async function judge(control) {
  if (control.outcome === "skipped") return { isFine: !process.env.CI, text: `skipped, as ${control.why}` };
  if (control.outcome !== "passed") return { isFine: false, text: `FAILS UNTOUCHED. ${control.why}` };

  const [{ outcome, why }] = await runAblatedTrials([control.case], [mutation(ablations[control.case])]);
  if (outcome !== "failed") return { isFine: false, text: "SURVIVED its ablation" };
  if (why.includes("it broke off")) return { isFine: false, text: `BROKE before its expectations. ${why}` };
  return { isFine: true, text: `caught. ${why}` };
}

const mistakes = names.filter(findAblationError);
for (const name of mistakes) console.error(`${name}: ${findAblationError(name)}.`);
if (mistakes.length) process.exit(1);

const waiting = await runAblatedTrials(names, []);
async function work() {
  for (let control = waiting.shift(); control; control = waiting.shift()) {
    const { isFine, text } = await judge(control);
    console.log(`${control.case}: ${text}`);
    if (!isFine) process.exitCode = 1;
  }
}
await Promise.all(Array.from({ length: JOBS }, work));
