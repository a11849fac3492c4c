// npm run coverage -- [vitest's arguments]
// Runs the tests on an instrumented copy of the checkout, so that code in child processes is measured too. It then
// lists the lines that no test ran.
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import istanbul from "istanbul-lib-coverage";
import { createInstrumenter } from "istanbul-lib-instrument";

const INSTALLED = [
  "node_modules",
  "test/toolchains/node_modules",
  "test/toolchains/.venv",
  "test/toolchains/.go-cache",
];
/** This code runs in a browser or in the sandbox, where it cannot write its counts to a file. */
const UNMEASURED = /^src\/(frontends\/web\/page|attempt\/executors\/fixers\/typescript)\//;

const root = join(import.meta.dirname, "..");
const copy = join(root, "coverage/checkout");
// Some tests run the command as another user.
const counts = fs.mkdtempSync(join(tmpdir(), "goal-counts-"));
fs.chmodSync(counts, 0o777);

// The page shares a few modules with the daemon, so this has to load in a browser too.
const SAVER = `export function saveCounts() {
  const fs = process.getBuiltinModule("fs");
  if (!fs.existsSync(${JSON.stringify(counts)})) return;
  const hits = Object.values(globalThis.__coverage__ ?? {}).map(({ path, s }) => [path, s]);
  fs.writeFileSync(${JSON.stringify(`${counts}/`)} + Math.random(), JSON.stringify(hits));
}
globalThis.process?.once("exit", saveCounts);
`;

function copyCheckout() {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const files = execFileSync("git", listing, { cwd: root, encoding: "utf8" }).split("\0").filter(fs.existsSync);

  fs.rmSync(copy, { recursive: true, force: true });
  for (const file of files) fs.cpSync(join(root, file), join(copy, file));
  // The sandbox would not follow a link out of the copy.
  for (const folder of INSTALLED) execFileSync("cp", ["-a", join(root, folder), join(copy, folder)]);
  return files;
}

function instrument(files) {
  const coverage = istanbul.createCoverageMap();
  const instrumenter = createInstrumenter({
    esModules: true,
    parserPlugins: ["typescript"],
    compact: false,
    // The page's content security policy forbids istanbul's default, which is `new Function`.
    coverageGlobalScope: "globalThis",
    coverageGlobalScopeFunc: false,
  });
  const saver = JSON.stringify(join(copy, "src/save-counts.js"));

  for (const file of files) {
    const source = instrumenter.instrumentSync(fs.readFileSync(join(copy, file), "utf8"), file);
    fs.writeFileSync(join(copy, file), `${source}\nimport ${saver};\n`);
    coverage.addFileCoverage(instrumenter.lastFileCoverage());
  }
  fs.writeFileSync(join(copy, "src/save-counts.js"), SAVER);
  // Vitest ends its workers with a signal, so their exit handlers do not run.
  const afterTests = `afterAll((await import(${saver})).saveCounts);\n`;
  fs.appendFileSync(join(copy, "test/support/clean-environment.ts"), afterTests);
  return coverage;
}

function addCounts(coverage) {
  for (const name of fs.readdirSync(counts)) {
    // A process may have been killed as it wrote.
    const text = fs.readFileSync(join(counts, name), "utf8");
    for (const [file, hits] of text.endsWith("]]") ? JSON.parse(text) : []) {
      const statements = coverage.fileCoverageFor(file).s;
      for (const index in hits) statements[index] += hits[index];
    }
  }
  fs.rmSync(counts, { recursive: true });
}

const isMeasured = (file) => /^src\/.*(?<!\.test|\.d)\.ts$/.test(file) && !UNMEASURED.test(file);
const coverage = instrument(copyCheckout().filter(isMeasured));

execFileSync(process.execPath, ["scripts/build.mjs"], { cwd: copy, stdio: "inherit" });
// Ablations find code by its text, which instrumenting has changed, so their test is left out.
const skipAblations = ["--testNamePattern", "^(?!.*without its mechanism)"];
const { status } = spawnSync("npx", ["vitest", "run", ...skipAblations, ...process.argv.slice(2)], {
  cwd: copy,
  stdio: "inherit",
});
addCounts(coverage);
fs.rmSync(copy, { recursive: true });

const missed = coverage.files().flatMap((file) => {
  const { s, statementMap } = coverage.fileCoverageFor(file);
  const source = fs.readFileSync(join(root, file), "utf8").split("\n");
  const lines = Object.keys(s).flatMap((index) => (s[index] ? [] : statementMap[index].start.line));
  return [...new Set(lines)].map((line) => `${file}:${line}: ${source[line - 1].trim()}\n`);
});
fs.writeFileSync(join(root, "coverage/missed.txt"), missed.join(""));

const { lines, statements } = coverage.getCoverageSummary();
console.log(`Lines: ${lines.pct}% of ${lines.total}. Statements: ${statements.pct}% of ${statements.total}.`);
console.log("Those that no test ran are in coverage/missed.txt.");
process.exitCode = status ?? 1;
