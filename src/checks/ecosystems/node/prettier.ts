import type { Finding } from "../../check.ts";
import type { ToolReader } from "../../ecosystem.ts";
import { createPathResolver } from "../../folders.ts";
import { readToolOutputs } from "./probe.ts";

const PRETTIER_CHECK = /(?<![\w.:=@-])prettier (?:[^;&|\n]{0,4000} )?(-c|--check)(?![\w-])/;
const PROBLEM = /^\[(?:warn\] (.+)|error\] (.+?): (\w*Error: .*?)(?: \(\d+:\d+\))?)$/gm;

export const prettier: ToolReader = {
  pattern: PRETTIER_CHECK,
  kind: "lint",

  read(run) {
    const resolvePath = createPathResolver(run, PRETTIER_CHECK);
    const known = new Set(run.paths);

    const findings = readToolOutputs("prettier", run).flatMap(({ folder, text }) =>
      [...text.matchAll(PROBLEM)].flatMap(([, unformatted, broken, error]): Finding[] => {
        const file = resolvePath(unformatted ?? broken ?? "", folder);
        const message = error ?? "Prettier would format this file differently.";
        return known.has(file) ? [{ file, line: null, code: error ? "syntax" : "prettier", message }] : [];
      }),
    );
    return { findings, tests: [], stoppedEarly: findings.some(({ code }) => code === "syntax") };
  },
};
