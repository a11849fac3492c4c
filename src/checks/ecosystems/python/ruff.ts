import type { Finding } from "../../check.ts";
import type { Reader } from "../../ecosystem.ts";
import { fixCommands } from "../fix-commands.ts";
import { placer } from "../folders.ts";
import { program } from "../shell.ts";

const uses = program("ruff");

const CODE = String.raw`(?<code>[A-Z]+\d+|SyntaxError(?=:)|(?!error:|warning:|note:)[a-z-]+(?=:)):? (?:\[\*\] )?`;
const FORMS = [
  new RegExp(String.raw`^(?<file>\S.*?):(?:cell \d+:)?(?<line>\d+):\d+: ${CODE}(?<message>.*)`, "gm"),
  new RegExp(String.raw`^${CODE}(?<message>.*)\n +--> (?<file>.*?):(?:cell \d+:)?(?<line>\d+):\d+$`, "gm"),
  /^Would reformat: (?<file>.*)/gm,
];

const FIX_MODE = {
  tool: uses,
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
  // Named files are otherwise fixed although the config excludes them, and unsafely if it allows that.
  action: (words: string[]) =>
    words.includes("format") ? "format --force-exclude" : "check --fix --no-unsafe-fixes --force-exclude",
};

export const ruff: Reader = {
  uses,
  kind: "lint",
  instrument: () => ({ env: { RUFF_OUTPUT_FORMAT: "concise" } }),
  fixCommands: fixCommands(FIX_MODE),

  read(run) {
    const place = placer(run, uses);
    const findings = FORMS.flatMap((form) => [...run.output.matchAll(form)]).map(({ groups = {} }): Finding => {
      const { file = "", line, code = "unformatted", message = "File would be reformatted" } = groups;
      return { file: place(file), line: line ? Number(line) : null, code, message };
    });
    return {
      findings,
      tests: [],
      empty: run.output.includes("No Python files found under the given path"),
      stoppedEarly: findings.some(({ code }) => /syntax|E999/i.test(code)),
    };
  },
};
