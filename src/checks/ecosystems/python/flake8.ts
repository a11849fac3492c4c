import type { Finding } from "../../check.ts";
import type { ToolReader } from "../../ecosystem.ts";
import { createPathResolver } from "../../folders.ts";
import { programPattern } from "../../parsing/shell.ts";

const FLAKE8 = programPattern("flake8");
const FINDING = /^(\S.*?):(\d+):\d+: ([A-Z]+\d+) (.*)/gm;

export const flake8: ToolReader = {
  pattern: FLAKE8,
  kind: "lint",

  read(run) {
    // Ruff prints the same form, and its reader would count each line again.
    const output = programPattern("ruff").test(run.check.expanded) ? "" : run.output;
    const resolvePath = createPathResolver(run, FLAKE8);
    const findings = [...output.matchAll(FINDING)].map(
      ([, file = "", line, code = "", message = ""]): Finding => ({
        file: resolvePath(file),
        line: Number(line),
        code,
        message,
      }),
    );
    return { findings, tests: [], stoppedEarly: findings.some(({ code }) => code === "E999") };
  },
};
