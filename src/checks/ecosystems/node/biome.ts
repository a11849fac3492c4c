import type { Finding } from "../../check.ts";
import type { ToolReader } from "../../ecosystem.ts";
import { createFixCommands } from "../../fix-commands.ts";
import { createPathResolver } from "../../folders.ts";
import { programPattern } from "../../parsing/shell.ts";
import { instrumentWithProbe, readToolOutputs } from "./probe.ts";

const BIOME = programPattern("biome");

// Biome's JSON changes between releases, but its text is stable: a location and a category, then a symbol and a
// message.
const DIAGNOSTIC = /^(\S.*?)(?::(\d+):\d+)? ([a-z][\w/]*) +(?:[A-Z]+ +)*━+\n\s*([×✖!⚠]) (.*)/gm;

const FIX_MODE = {
  tool: BIOME,
  options: [
    "--config-path",
    "--only",
    "--skip",
    "--vcs-root",
    "--vcs-enabled",
    "--vcs-use-ignore-file",
    "--linter-enabled",
    "--formatter-enabled",
    "--assist-enabled",
  ],
  switches: [],
  action(words: string[]) {
    const command = words.find((word) => word === "lint" || word === "format") ?? "check";
    return `${command} --write --no-errors-on-unmatched`;
  },
};

export const biome: ToolReader = {
  pattern: BIOME,
  kind: "lint",
  instrument: instrumentWithProbe("biome"),
  fixCommands: createFixCommands(FIX_MODE),

  read(run) {
    const resolvePath = createPathResolver(run, BIOME);
    const failsOnWarnings = run.check.expanded.includes("--error-on-warnings");
    const outputs = readToolOutputs("biome", run);

    const findings: Finding[] = outputs.flatMap(({ folder, text }) =>
      [...text.matchAll(DIAGNOSTIC)]
        .filter(([, , , , symbol = ""]) => failsOnWarnings || "×✖".includes(symbol))
        .map(([, file = "", line, code = "", , message = ""]) => ({
          file: resolvePath(file, folder),
          line: line ? Number(line) : null,
          code,
          message: code === "format" ? "The file is not formatted." : message.trim(),
        })),
    );

    const counts = outputs.flatMap(({ text }) => /^Checked (\d+) files?/m.exec(text)?.[1] ?? []);
    const isTruncated = outputs.some(({ text }) => /Diagnostics not shown: \d+/.test(text));
    return {
      findings,
      tests: [],
      empty: counts.length > 0 && counts.every((count) => count === "0"),
      stoppedEarly: isTruncated || findings.some(({ code }) => code === "parse" || code === "deserialize"),
    };
  },
};
