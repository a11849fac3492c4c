// The daemon's peak memory for a goal whose check prints 20 MB, beside the same goal with ten lines. Linux only.
import { readFileSync } from "node:fs";
import { report } from "./support/report.ts";
import { withScratchProject } from "./support/scratch-project.ts";

const LINE = "a line of a long log, which has fifty characters.";
const TARGET_MIB = 120;

const measurePeakMiB = (lines) =>
  withScratchProject(
    { files: { "check.sh": `yes "${LINE}" | head -n ${lines}\ntest -f done\n` } },
    async ({ goal }) => {
      const { pid } = await goal("daemon", "start");
      const { status, message } = await goal("finish it", "--run", "touch done", "--until", "sh check.sh");
      if (status !== "done") throw new Error(`The goal is ${status}: ${message}`);
      return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
    },
  );

const [ours, beside] = [await measurePeakMiB(400_000), await measurePeakMiB(10)];
report({
  name: "20 MB",
  ours,
  beside,
  against: "ten lines",
  unit: "MiB",
  better: "lower",
  target: TARGET_MIB / beside,
});
