import type { ToolReader } from "../../ecosystem.ts";
import { createFixCommands } from "../../fix-commands.ts";
import { toFindings } from "../../parsing/findings.ts";
import { programPattern } from "../../parsing/shell.ts";

const RUFF = programPattern("ruff");

const CODE = String.raw`(?<code>[A-Z]+\d+|SyntaxError(?=:)|(?!error:|warning:|note:)[a-z-]+(?=:)):? (?:\[\*\] )?`;
const FORMS = [
  new RegExp(String.raw`^(?<file>\S.*?):(?:cell \d+:)?(?<line>\d+):\d+: ${CODE}(?<message>.*)`, "gm"),
  new RegExp(String.raw`^${CODE}(?<message>.*)\n +--> (?<file>.*?):(?:cell \d+:)?(?<line>\d+):\d+$`, "gm"),
  /^Would reformat: (?<file>.*)/gm,
];

const FIX_MODE = {
  tool: RUFF,
  options: [
    "--config",
    "--select",
    "--ignore",
    "--extend-select",
    "--per-file-ignores",
    "--target-version",
    "--line-length",
    "--fixable",
    "--unfixable",
    "--exclude",
    "--extend-exclude",
  ],
  switches: ["--isolated", "--preview"],
  // Without these flags, ruff would fix files that its config excludes, and make unsafe fixes if the config allows
  // them.
  action: (words: string[]) =>
    words.includes("format") ? "format --force-exclude" : "check --fix --no-unsafe-fixes --force-exclude",
};

export const ruff: ToolReader = {
  pattern: RUFF,
  kind: "lint",
  instrument: () => ({ env: { RUFF_OUTPUT_FORMAT: "concise" } }),
  fixCommands: createFixCommands(FIX_MODE),

  read(run) {
    const matches = FORMS.flatMap((form) => [...run.output.matchAll(form)]);
    const findings = toFindings(matches, run, RUFF, { code: "unformatted", message: "File would be reformatted" });
    return {
      findings,
      tests: [],
      empty: run.output.includes("No Python files found under the given path"),
      stoppedEarly: findings.some(({ code }) => /syntax|E999/i.test(code)),
    };
  },
};
