import type { Finding } from "../../check.ts";
import type { ToolReader, ToolRun } from "../../ecosystem.ts";
import { createPathResolver } from "../../folders.ts";
import { findSteps, programPattern } from "../../parsing/shell.ts";
import { instrumentWithProbe, readRecordings, readToolOutputs } from "./probe.ts";
import { describeTsconfig, findTsconfig, isBuildMode } from "./tsconfig.ts";

const TSC = programPattern("(vue-)?tsc|tsgo");

// Plain: `a.ts(1,2): error TS1: …`. Pretty: `a.ts:1:2 - error TS1: …`. Indented lines continue the message.
const ERROR = /^(?:(\S.*?)(?:\((\d+),\d+\):|:(\d+):\d+ -) )?error (TS\d+): (.*(?:\n {2,}\S.*)*)/gm;
const NO_INPUTS = /^TS1800[23]$/;
const SYNTAX_ERROR =
  /^TS(100[2-5]|101[01]|1068|1109|1110|112[4-8]|113[0-9]|114[0246]|116[01]|118[015]|138[12]|143[4-9]|144[0-3]|1472|2657|1700[28]|1701[45])$/;

export const tsc: ToolReader = {
  pattern: TSC,
  kind: "typecheck",
  instrument: instrumentWithProbe("tsc"),

  read(run) {
    const outputs = readToolOutputs("tsc", run);
    const findings = outputs.flatMap(({ folder, text }) => parseErrors(text, folder, run));

    const recorded = readRecordings("tsc", run);
    const starts = recorded.length ? recorded : findSteps(TSC, run.check.expanded);
    const isBuild = starts.some(({ words }) => isBuildMode(words));
    const solutionConfigs = starts
      .map(findTsconfig)
      .filter((config) => config && describeTsconfig(run.read(config)).isSolution);

    const withoutInputs = findings.filter(({ code }) => NO_INPUTS.test(code));
    const compiledNothing =
      starts.length > 0 && !isBuild && solutionConfigs.length + withoutInputs.length >= starts.length;
    if (compiledNothing && findings.length === withoutInputs.length) return { findings: [], tests: [], empty: true };

    const skipsDependents = isBuild && findings.length > 0 && buildStopsAtErrors(run);
    return { findings, tests: [], stoppedEarly: skipsDependents || findings.some(preventsTypeChecking) };
  },
};

function parseErrors(text: string, folder: string | undefined, run: ToolRun): Finding[] {
  const resolvePath = createPathResolver(run, TSC);
  return [...text.matchAll(ERROR)].map(([, file, plainLine, prettyLine, code = "", message = ""]) => ({
    file: file ? resolvePath(file, folder) : null,
    line: file ? Number(plainLine ?? prettyLine) : null,
    code,
    message: message.trimEnd(),
  }));
}

/** After a syntax error or an error in the config, the compiler does not check types. */
const preventsTypeChecking = ({ file, code }: Finding) => !file || file.endsWith(".json") || SYNTAX_ERROR.test(code);

/** Before TypeScript 5.6, build mode skipped the projects that depend on one with errors. */
const buildStopsAtErrors = (run: ToolRun) =>
  /"version": "([34]\.|5\.[0-5]\.)/.test(run.read("node_modules/typescript/package.json") ?? "");
