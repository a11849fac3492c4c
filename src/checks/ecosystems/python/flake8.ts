import type { ToolReader } from "../../ecosystem.ts";
import { toFindings } from "../../parsing/findings.ts";
import { programPattern } from "../../parsing/shell.ts";

const FLAKE8 = programPattern("flake8");
const FINDING = /^(?<file>\S.*?):(?<line>\d+):\d+: (?<code>[A-Z]+\d+) (?<message>.*)/gm;

export const flake8: ToolReader = {
  pattern: FLAKE8,
  kind: "lint",

  read(run) {
    // Ruff prints the same form, and its reader would count each line again.
    const output = programPattern("ruff").test(run.check.expanded) ? "" : run.output;
    const findings = toFindings(output.matchAll(FINDING), run, FLAKE8);
    return { findings, tests: [], stoppedEarly: findings.some(({ code }) => code === "E999") };
  },
};
