// npm run bench -- [names | all] [--check] [--save]
// Runs benchmarks, prints their table and writes bench/results.json. docs/reference/figures.md has the method.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";

const DEFAULT_BENCHMARKS = ["queue", "wake", "commands", "one-edit", "apply", "step", "idle"];
const RATIOS = "bench/ratios.json";
const RESULTS = "bench/results.json";
/** A ratio may be this much worse than the saved one before `--check` fails. */
const TOLERANCE = 0.25;

function refuse(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

function readArguments() {
  try {
    return parseArgs({ allowPositionals: true, options: { check: { type: "boolean" }, save: { type: "boolean" } } });
  } catch (error) {
    return refuse(`${error.message.split(". ")[0]}. The options are --check and --save.`);
  }
}

function choose(names) {
  const all = readdirSync("bench").flatMap((file) => /^(.+)\.ts$/.exec(file)?.[1] ?? []);
  if (names.includes("all")) return all;
  if (!names.length) return DEFAULT_BENCHMARKS.filter((name) => all.includes(name));

  const unknown = names.find((name) => !all.includes(name));
  return unknown ? refuse(`There is no benchmark "${unknown}". Choose from: all, ${all.join(", ")}.`) : names;
}

/** Bundled first, so that it can import the source. */
async function run(benchmark) {
  const [outfile, rowsFile] = ["mjs", "jsonl"].map((ending) => resolve(`bench/.${benchmark}.${ending}`));
  const options = { bundle: true, platform: "node", format: "esm", packages: "external" };
  await build({ ...options, entryPoints: [`bench/${benchmark}.ts`], outfile });

  console.error(`Measuring ${benchmark}…`);
  writeFileSync(rowsFile, "");
  try {
    const { PATH, TMPDIR, BENCH_REPOSITORIES } = process.env;
    const env = { PATH, TMPDIR, BENCH_REPOSITORIES, BENCH_ROWS: rowsFile };
    execFileSync(process.execPath, [outfile], { stdio: "inherit", env });
    const lines = readFileSync(rowsFile, "utf8").split("\n").filter(Boolean);
    return lines.map((line) => ({ benchmark, ...JSON.parse(line) }));
  } finally {
    for (const file of [outfile, rowsFile]) rmSync(file);
  }
}

const rounded = (value) => Number(value.toPrecision(3));
const formatNumber = (value) => rounded(value).toLocaleString("en", { maximumSignificantDigits: 3 });
/** How many times worse than `other` the row's ratio is. */
const shortfall = ({ ratio, better }, other) => (better === "lower" ? ratio / other : other / ratio);

function describeTarget(row) {
  if (row.target === undefined) return "";
  return `${row.better === "lower" ? "≤" : "≥"} ${formatNumber(row.target)}${shortfall(row, row.target) > 1 ? ", missed" : ""}`;
}

function print(rows) {
  const table = rows.map((row) => [
    `${row.benchmark}: ${row.name}`,
    `${formatNumber(row.ours)} ${row.unit}`,
    `${formatNumber(row.beside)} (${row.against})`,
    formatNumber(row.ratio),
    describeTarget(row),
  ]);
  table.unshift(["Work", "Ours", "Beside", "Ratio", "Target"], Array(5).fill("---"));

  const width = (column) => Math.max(...table.map((cells) => cells[column].length));
  for (const cells of table) console.log(`| ${cells.map((cell, column) => cell.padEnd(width(column))).join(" | ")} |`);
  for (const { name, detail } of rows) if (detail) console.log(`${name}: ${JSON.stringify(detail)}`);
}

/** A row without a saved ratio fails too, and so does a saved ratio without a row: neither was compared. */
function findRegressions(benchmark, rows, saved = {}) {
  const lost = Object.keys(saved).filter((name) => !rows.some((row) => row.name === name));
  const faults = lost.map((name) => `${name}: saved, but not measured`);
  for (const row of rows) {
    if (saved[row.name] === undefined) faults.push(`${row.name}: no saved ratio; save one with --save`);
    else if (shortfall(row, saved[row.name]) > 1 + TOLERANCE)
      faults.push(`${row.name}: ${formatNumber(row.ratio)}, over ${TOLERANCE * 100}% worse than ${saved[row.name]}`);
  }
  return faults.map((fault) => `${benchmark}: ${fault}`);
}

const writeJson = (file, value) => writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`);

const { values: flags, positionals } = readArguments();
const machine = { node: process.version, platform: process.platform, cores: availableParallelism(), load: loadavg() };
const measured = new Map();
for (const benchmark of choose(positionals)) {
  try {
    measured.set(benchmark, await run(benchmark));
  } catch {
    // The benchmark has printed its own error. The results of the others are still worth having.
    console.error(`error: The benchmark "${benchmark}" failed.`);
    process.exitCode = 1;
  }
}

const rows = [...measured.values()].flat();
if (rows.length) print(rows);
writeJson(RESULTS, { at: new Date().toISOString(), machine, rows });

const saved = existsSync(RATIOS) ? JSON.parse(readFileSync(RATIOS, "utf8")) : {};
if (flags.check) {
  const faults = [...measured].flatMap(([benchmark, own]) => findRegressions(benchmark, own, saved[benchmark]));
  for (const fault of faults) console.error(fault);
  if (faults.length) process.exitCode = 1;
}
if (flags.save) {
  for (const [benchmark, own] of measured)
    saved[benchmark] = Object.fromEntries(own.map(({ name, ratio }) => [name, rounded(ratio)]));
  writeJson(RATIOS, saved);
}
