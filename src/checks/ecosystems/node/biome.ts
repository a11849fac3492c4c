import type { Finding } from "../../check.ts";
import type { Reader } from "../../ecosystem.ts";
import { fixCommands } from "../fix-commands.ts";
import { placer } from "../folders.ts";
import { program } from "../shell.ts";
import { outputsOf, probe } from "./probe.ts";

const uses = program("biome");

// Biome's JSON changes between releases, while this has held: a place and a category, then a symbol and a message.
const DIAGNOSTIC = /^(\S.*?)(?::(\d+):\d+)? ([a-z][\w/]*) +(?:[A-Z]+ +)*━+\n\s*([×✖!⚠]) (.*)/gm;

const FIX_MODE = {
  tool: uses,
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

export const biome: Reader = {
  uses,
  kind: "lint",
  instrument: probe("biome"),
  fixCommands: fixCommands(FIX_MODE),

  read(run) {
    const place = placer(run, uses);
    const failsOnWarnings = run.check.expanded.includes("--error-on-warnings");
    const outputs = outputsOf("biome", run);

    const findings: Finding[] = outputs.flatMap(({ folder, text }) =>
      [...text.matchAll(DIAGNOSTIC)]
        .filter(([, , , , symbol = ""]) => failsOnWarnings || "×✖".includes(symbol))
        .map(([, file = "", line, code = "", , message = ""]) => ({
          file: place(file, folder),
          line: line ? Number(line) : null,
          code,
          message: code === "format" ? "The file is not formatted." : message.trim(),
        })),
    );

    const counts = outputs.flatMap(({ text }) => /^Checked (\d+) files?/m.exec(text)?.[1] ?? []);
    const isCut = outputs.some(({ text }) => /Diagnostics not shown: \d+/.test(text));
    return {
      findings,
      tests: [],
      empty: counts.length > 0 && counts.every((count) => count === "0"),
      stoppedEarly: isCut || findings.some(({ code }) => code === "parse" || code === "deserialize"),
    };
  },
};
