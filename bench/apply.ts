// `goal apply` of a change to 2,000 files, beside `git apply` of the same patch.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { median, report } from "./support/report.ts";
import { GOAL, withScratchProject } from "./support/scratch-project.ts";

const FILES = 2000;
const RUNS = 7;

const files = Object.fromEntries(
  Array.from({ length: FILES }, (_, number) => [
    `src/${number % 100}/${number}.txt`,
    Array.from({ length: 100 }, (_, line) => `file ${number} line ${line}\n`).join(""),
  ]),
);

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

await withScratchProject({ files }, async ({ root, project, env, git, goal }) => {
  const { status, message } = await goal("change a line", "--run", "perl -pi -e 's/line 50$/row 50/' src/*/*.txt");
  if (status !== "done") throw new Error(`The goal is ${status}: ${message}`);
  const patch = join(root, "change.patch");
  writeFileSync(patch, execFileSync(process.execPath, [GOAL, "diff", "1"], { cwd: project, env, maxBuffer: 2 ** 26 }));

  const [ours, beside] = [[], []];
  while (ours.length < RUNS) {
    ours.push(
      await timed(async () => {
        const applied = await goal("apply", "1");
        if (applied.files?.length !== FILES) throw new Error(`The apply fell short: ${applied.error}`);
      }),
    );
    await goal("undo", "1");
    git("status");

    beside.push(await timed(() => git("apply", patch)));
    git("apply", "--reverse", patch);
    git("status");
  }
  report({
    name: "2,000 files",
    ours: median(ours),
    beside: median(beside),
    against: "git apply",
    unit: "ms",
    better: "lower",
    target: 3,
  });
});
