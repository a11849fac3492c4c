// What every ecosystem must do. Each is tested on the `sample.yaml` in its folder, so no toolchain is needed.
// A sample is a small project and what goald should make of it. `sampleSchema` lists its fields.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { z } from "zod";
import { guardVerdict } from "../../../test/support/guard.ts";
import { fakeProjectFiles } from "../../../test/support/toolchains.ts";
import { hasProblems } from "../check.ts";
import { isSettingsFile, isSourceFile, isTestFile } from "../file-kinds.ts";
import { missingInstall } from "../install.ts";
import { isUsableAsCheck } from "../parsing/shell.ts";
import { readRun } from "../read-run.ts";
import { listProjectChecks, selectGoalChecks } from "../select-checks.ts";
import { ECOSYSTEMS, findReaders } from "./index.ts";

const strings = z.array(z.string()).default([]);
const textsByName = z.record(z.string(), z.string());

/** One run of a command on the sample project. Record it from the real tool, and make its paths relative. */
const runSchema = z.strictObject({
  command: z.string(),
  exitCode: z.number(),
  output: z.string(),
  /** The files that the tool wrote to `$GOAL_REPORTS`, if its reader asks for any. */
  reports: textsByName.default({}),
  /** Expected, each as "<file>:<line> <code>". Leave out the code if the tool has none. */
  findings: strings,
  /** Expected, each as "<pass|fail|skip> <file> <name>". Leave out the file if the tool names none. */
  tests: strings,
});

const sampleSchema = z.strictObject({
  /** The project: the text of each file, by its path. */
  files: textsByName,
  /** The programs on PATH, and the paths among the installed dependencies. */
  programs: strings,
  installed: strings,
  /** Expected: the command of each detected check, by its name. */
  checks: textsByName,
  /** Expected: for each pattern in the ecosystem's `files`, the sample's files that it matches, or `[]`. */
  kinds: z.record(z.string(), strings).default({}),
  /** Expected from `dependencyPaths`, and from `missingInstall` when nothing is installed. */
  dependencyPaths: strings,
  installCommand: z.string().optional(),
  /** Changes that the guard must reject. `from` is replaced with `to`; without `from`, `to` is the whole file. */
  rejected: z
    .array(z.strictObject({ path: z.string(), from: z.string().optional(), to: z.string(), why: z.string() }))
    .default([]),
  /** At least one, and a failing one for each reader. */
  runs: z.array(runSchema).min(1),
});

const sampleFile = (name) => join(import.meta.dirname, name, "sample.yaml");
const readSample = (name) => sampleSchema.parse(parseYaml(readFileSync(sampleFile(name), "utf8")));
const hasSample = ({ name }) => existsSync(sampleFile(name));
const joinWords = (...words) => words.filter(Boolean).join(" ");

test("every folder here is registered in ECOSYSTEMS under its own name", () => {
  const folders = readdirSync(import.meta.dirname, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(ECOSYSTEMS.map(({ name }) => name).sort()).toEqual(folders.map(({ name }) => name).sort());
});

test("every ecosystem has a sample.yaml in its folder", () => {
  expect(ECOSYSTEMS.filter((ecosystem) => !hasSample(ecosystem)).map(({ name }) => sampleFile(name))).toEqual([]);
});

test("fallbacks come last in ECOSYSTEMS", () => {
  const flags = ECOSYSTEMS.map(({ isFallback }) => Boolean(isFallback));
  expect(flags).toEqual(flags.toSorted());
});

describe.for(ECOSYSTEMS.filter(hasSample).map((ecosystem) => [ecosystem.name, ecosystem]))(
  "%s",
  ([name, ecosystem]) => {
    const sample = readSample(name);
    const project = fakeProjectFiles(sample.files, sample);
    const { paths } = project;
    const { readers = [] } = ecosystem;

    async function toToolRun({ command, exitCode, output, reports }) {
      const goal = { text: "", until: [command], check: [] };
      const { checks } = await selectGoalChecks(goal, await listProjectChecks(project, {}), project);
      const check = checks.find(({ role }) => role === "until");
      return { check, exitCode, output, reports, paths, read: (path) => sample.files[path] };
    }

    test("detects the sample's checks, and none of them watches or rewrites files", async () => {
      const own = await ecosystem.detect(project);
      const checks = await listProjectChecks(project, {});

      expect(own).not.toEqual([]);
      expect(Object.fromEntries(checks.map(({ name, command }) => [name, command]))).toEqual(sample.checks);
      expect(checks.filter(({ expanded }) => !isUsableAsCheck(expanded))).toEqual([]);
    });

    test("detects nothing in an empty project or in one with only documents", async () => {
      for (const files of [{}, { "README.md": "# Notes\n", "docs/guide.md": "" }]) {
        expect(await ecosystem.detect(fakeProjectFiles(files, sample))).toEqual([]);
      }
    });

    test("does not throw on a project whose files are empty or broken", async () => {
      for (const text of ["", '{["\0', "null"]) {
        const broken = fakeProjectFiles(Object.fromEntries(paths.map((path) => [path, text])), sample);
        await expect(
          Promise.all([listProjectChecks(broken, {}), missingInstall(broken, [ecosystem])]),
        ).resolves.toBeDefined();
      }
    });

    test("leaves an unknown command as it is", async () => {
      const command = "./check.sh --all";
      expect((await ecosystem.expand?.(command, project)) ?? command).toBe(command);
      expect(readers.filter(({ pattern }) => pattern.test(command))).toEqual([]);
    });

    test("classifies the sample's files", () => {
      const patterns = Object.entries(ecosystem.files ?? {});
      const kinds = Object.fromEntries(
        patterns.map(([kind, pattern]) => [kind, paths.filter((path) => pattern.test(path))]),
      );
      expect(kinds).toEqual(sample.kinds);

      // A pattern with the g or y flag would remember its last match.
      expect(patterns.filter(([, pattern]) => pattern.global || pattern.sticky)).toEqual([]);
      const { source = [], tests = [], settings = [] } = kinds;
      expect(source.filter(isSourceFile)).toEqual(source);
      expect(tests.filter((path) => source.includes(path) && isTestFile(path))).toEqual(tests);
      expect(settings.filter(isSettingsFile)).toEqual(settings);
    });

    if (ecosystem.testRunners) {
      test("has a test runner that matches a check and accepts the sample's tests", async () => {
        const [{ pattern, accepts }] = ecosystem.testRunners;
        const checks = await listProjectChecks(project, {});
        expect(checks.filter(({ expanded }) => pattern.test(expanded))).not.toEqual([]);
        expect(paths.filter((path) => accepts.test(path))).toEqual(sample.kinds.tests);
      });
    }

    test("knows where dependencies are, and how to install them", async () => {
      const withoutDependencies = fakeProjectFiles(sample.files, { programs: sample.programs });
      expect(ecosystem.dependencyPaths?.(paths) ?? []).toEqual(sample.dependencyPaths);
      expect(await missingInstall(withoutDependencies, [ecosystem])).toBe(sample.installCommand);
      expect(await missingInstall(project, [ecosystem])).toBeUndefined();
    });

    test("has its tests and settings protected by the guard", async () => {
      const { tests = [], settings = [] } = sample.kinds;
      const deletions = [...tests, ...settings].map((path) => ({ path, to: null, why: path }));

      for (const { path, from, to, why } of [...deletions, ...sample.rejected]) {
        const text = from ? sample.files[path].replace(from, to) : to;
        expect(
          await guardVerdict(sample.files, { [path]: text }, { command: Object.values(sample.checks).join(" && ") }),
        ).toContain(why);
      }
    });

    test.for(sample.runs.map((run) => [run.command, run]))("reads the output of `%s`", async ([, recorded]) => {
      const run = await toToolRun(recorded);
      const report = readRun(findReaders(run.check.expanded), run);
      const findings = report.findings.map(({ file, line, code }) => joinWords(line ? `${file}:${line}` : file, code));
      const tests = report.tests.map(({ status, file, name }) => joinWords(status, file, name));

      expect(report.readerError).toBeUndefined();
      expect(findings.sort()).toEqual(recorded.findings.toSorted());
      expect(tests.sort()).toEqual(recorded.tests.toSorted());
      expect(hasProblems(report)).toBe(recorded.exitCode !== 0);
    });

    describe.for(readers.map((reader, index) => [`readers[${index}], for ${reader.kind}`, reader]))(
      "%s",
      ([, reader]) => {
        async function findRuns() {
          const runs = await Promise.all(sample.runs.map(toToolRun));
          return runs.filter(({ check }) => reader.pattern.test(check.expanded));
        }

        test("finds the problems in a failing run of the sample", async () => {
          expect((await findRuns()).filter((run) => hasProblems(reader.read(run)))).not.toEqual([]);
        });

        test("does not throw on output that is cut off or garbled", async () => {
          for (const run of await findRuns()) {
            const property = fc.property(fc.nat(100), fc.string(), (percent, noise) => {
              const garble = (text) => text.slice(0, (text.length * percent) / 100) + noise;
              const reports = Object.fromEntries(
                Object.entries(run.reports).map(([name, text]) => [name, garble(text)]),
              );
              const report = reader.read({ ...run, output: garble(run.output), reports });
              expect(report).toMatchObject({ findings: expect.any(Array), tests: expect.any(Array) });
            });
            fc.assert(property, { seed: 1, numRuns: 30 });
          }
        });
      },
    );
  },
);
