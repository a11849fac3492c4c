// Lists goald's own parsers for the fuzz test. Each comes with fragments of its syntax, which the fuzzer joins at
// random.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { analyseShell } from "../../src/agent/policy/shell.ts";
import { fingerprintCall } from "../../src/agent/repeats.ts";
import { replaceText } from "../../src/agent/tools/replace.ts";
import { findInvocations } from "../../src/attempt/executors/fixers/typescript/command.ts";
import {
  asksToChangeTests,
  asksToEdit,
  asksToRemoveTests,
  asksToUse,
} from "../../src/attempt/validators/guard/goal-intent.ts";
import { resolveModel } from "../../src/base/config/model-choice.ts";
import { matchesWildcard, parseRule } from "../../src/base/config/permission-rule.ts";
import { parseSettings } from "../../src/base/config/schema.ts";
import { readTeamFile } from "../../src/base/config/team-schema.ts";
import { splitFrontMatter } from "../../src/base/front-matter.ts";
import { parseCount, parseDollars, parseDuration, parseFraction } from "../../src/base/parse-units.ts";
import { findSecretsInCommand } from "../../src/base/secrets/command.ts";
import { findSecretsInFile } from "../../src/base/secrets/key-values.ts";
import { parseYaml } from "../../src/base/yaml.ts";
import { parseAim } from "../../src/checks/aim.ts";
import { diagnoseSetupProblem } from "../../src/checks/diagnose.ts";
import { ECOSYSTEMS, findReaders } from "../../src/checks/ecosystems/index.ts";
import { make } from "../../src/checks/ecosystems/make/index.ts";
import { expandScripts } from "../../src/checks/ecosystems/node/expand.ts";
import { describeTsconfig } from "../../src/checks/ecosystems/node/tsconfig.ts";
import { findMentionedPaths } from "../../src/checks/mentioned-paths.ts";
import { isUsableAsCheck } from "../../src/checks/parsing/shell.ts";
import { readRun } from "../../src/checks/read-run.ts";
import { readOptionsFile } from "../../src/evals/options-file.ts";
import { parseScenario } from "../../src/evals/scenario/format.ts";
import { sanitise, truncateLine } from "../../src/frontends/cli/terminal.ts";
import { parseCallsInText, withoutThinking } from "../../src/models/text-calls.ts";
import { parseRemoteAddress } from "../../src/operations/github/repository.ts";
import { readGoalFile } from "../../src/operations/goals/goal-file.ts";
import { texts } from "../../src/operations/goals/options.ts";
import { parseSince } from "../../src/operations/views/stats.ts";
import { isSameGoal } from "../../src/state/cache/same-goal.ts";
import { readBullets } from "../../src/state/memory/file/markdown.ts";
import { fingerprintText } from "../../src/state/memory/fingerprint.ts";
import { isWorthKeeping } from "../../src/state/memory/screen.ts";
import { listCues } from "../../src/state/memory/triggers.ts";
import { toSearchQuery } from "../../src/state/queue/search-index.ts";
import { parseTiming } from "../../src/state/schedules/cron.ts";
import { extractTerms } from "../../src/state/store/terms.ts";
import { createRedactor } from "../../src/state/trace/redact.ts";
import { branchName } from "../../src/workspace/git/branch.ts";

/** Splits lists of fragments at "¦", which none of these syntaxes uses. */
const fragments = (...lists) => lists.flatMap((list) => list.split("¦"));

const ANYWHERE = " ¦\n¦\t¦a¦1¦.¦-¦\"¦'¦\\¦:¦/";
const UNITS = "0¦99999999999999999999¦,¦k¦m¦s¦h¦$¦%¦usd¦e¦2026-02-¦30¦T¦25:61¦Z¦１";
const YAML = "a: ¦- ¦[¦]¦{¦}¦, ¦&x ¦*x¦!¦!!set ¦!!binary ¦? ¦|¦#¦~¦---\n¦<<: ¦toString: ¦__proto__: ¦.nan¦```";
const VALUES =
  "&x [*x]¦{toString: 1}¦[{toString: 1}]¦[[a]]¦~¦[~]¦.inf¦!!binary YQ==¦!!set {a}¦{a: 1}¦[]¦''¦true¦-1¦a¦(";
const SHELL =
  "&&¦;¦|¦(¦)¦$(¦`¦>¦<<¦cd ¦A=¦*¦sh -c ¦env ¦npm run ¦pnpm --filter ¦run-s ¦make ¦tsc ¦-p ¦pytest ¦node ¦go test ¦ruff ¦eslint ";
const WORDS = "fix ¦tests ¦remove ¦not ¦the ¦in ¦and ¦a.ts¦src/¦`¦,¦(¦修复¦é¦A¦_¦sk-¦KEY=¦@";
const OUTPUT =
  'a.ts¦a.py¦a.go¦:1¦(1,2): ¦error¦: error: ¦error TS1: ¦ --> ¦FAILED ¦ok ¦not ok ¦1..1\n¦✓ ¦1 passing¦{\n¦}¦{"¦━¦ lint ¦test ¦ ... FAILED¦--- FAIL: ¦<testcase ¦>¦<failure ¦  at ¦not found¦/tmp/';

const PATHS = ["a.ts", "a.py", "a.go", "src/a.ts", "package.json", "Makefile"];
const TOOLS =
  "tsc¦eslint¦biome¦jest¦vitest¦node --test¦mypy¦pyright¦pytest¦ruff¦go vet¦go test¦cargo clippy¦cargo test¦mocha¦ava¦tape¦prettier -c¦python -m unittest";
const projectOf = (files) => ({
  paths: Object.keys(files),
  read: async (path) => files[path],
  isInstalled: () => true,
  hasProgram: () => true,
});
const checkOf = (command) => ({ name: "test", kind: "test", command, expanded: command, scope: [], env: [] });

/** Parses a tool's output. The product ignores a reader that throws, so this rethrows the error for the fuzzer. */
function readOutput(tool, output) {
  const faults = [];
  const readers = findReaders(tool).map((reader) => ({
    ...reader,
    read(run) {
      try {
        return reader.read(run);
      } catch (error) {
        faults.push(error);
      }
    },
  }));
  const reports = tool === "pytest" && output.includes("<") ? { "pytest.xml": output } : {};
  readRun(readers, { check: checkOf(tool), exitCode: 1, output, reports, paths: PATHS, read: () => undefined });
  if (faults.length) throw faults[0];
}

function readCommand(command) {
  isUsableAsCheck(command);
  findInvocations(command, "/project");
  for (const reader of findReaders(command))
    [reader.instrument?.(checkOf(command)), reader.fixCommands?.(checkOf(command), PATHS)];
  const manifest = JSON.stringify({ workspaces: ["a"], scripts: { a: "npm run a" } });
  return expandScripts(command, projectOf({ "package.json": manifest, "a/package.json": '{"name":"a"}' }));
}

/** Maps each parser's name to `[fragments, parse]`. Parsers that read a file get one in `folder`. */
export function parsers(folder) {
  const saved = (read) => (text) => {
    writeFileSync(join(folder, "file"), text);
    return read(join(folder, "file"));
  };
  const of = (list, read) => [fragments(ANYWHERE, list), read];
  /** Combines every key with every odd value, each on a line of its own. */
  const keyed = (keys, read) => [
    fragments(keys).flatMap((key) => fragments(VALUES).map((value) => `${key.replace("=", value)}\n`)),
    read,
  ];
  const asMatter = (read) => (text) => saved(read)(`---\n${text}---\nBody`);
  const manifest = (name) => (after) =>
    ECOSYSTEMS.map(({ guard }) => guard?.changedSettings?.({ name, before: "", after, checkWords: ["a"] }));

  return {
    duration: of(UNITS, parseDuration),
    count: of(UNITS, parseCount),
    dollars: of(UNITS, parseDollars),
    share: of(UNITS, parseFraction),
    since: of(UNITS, parseSince),
    model: of("openai¦constructor", (text) => resolveModel(text, { providers: {}, models: {} }, {})),
    remote: of("git@¦ssh://¦github.com¦.git¦@", parseRemoteAddress),
    rule: of("(¦)¦*", (text) => [matchesWildcard(text, text), parseRule(text)]),
    cron: of("* ¦* * * * ¦*/¦0¦,¦L¦W¦#¦?¦mon¦@daily¦31 ", (text) => parseTiming(text, "UTC")),

    "front matter": of("---¦---\n¦...", (text) => splitFrontMatter(text, "file")),
    yaml: of(YAML, (text) => parseYaml(text, "file")),
    settings: keyed(
      "concurrency: =¦model: =¦checks: =¦checks: {a: =}¦sandbox: {wrapper: =}¦permissions: {deny: =}¦hooks: {goalEnd: =}¦mcpServers: {a: {command: a, args: =}}¦agents: {a: =}¦traces: {endpoint: =}¦limits: {timeout: =}¦=",
      (text) => parseSettings(text, "file"),
    ),
    team: keyed("when: =¦tags: =¦readOnly: =¦validators: =¦=", asMatter(readTeamFile)),
    "goal file": keyed(
      "priority: =¦until: =¦timeout: =¦plan: =¦schedule: =¦tz: =¦no-cache: =¦=",
      asMatter(readGoalFile),
    ),
    "goal file's schedule": of("schedule: *¦#", asMatter(readGoalFile)),
    "case file": keyed(
      "labels: =¦priority: =¦max-cost: =¦after: =¦=",
      saved((file) => readOptionsFile(file, { labels: texts })),
    ),
    scenario: keyed("steps: =¦steps: [{options: {priority: =}}]¦=", (text) => parseScenario(text, "file")),
    "MEMORY.md": of("- ¦* ¦<!--¦-->¦id: ¦tags: ¦;¦%2¦%25¦```¦---\n¦#¦=", (text) =>
      readBullets(text.split("\n"), "file"),
    ),
    "heading of MEMORY.md": of("# ¦Never¦*¦_¦!¦。¦<!--¦=", (text) =>
      readBullets(`${text}\n- a\n- b`.split("\n"), "file"),
    ),

    "search words": of(WORDS, toSearchQuery),
    aim: of(WORDS, (text) => parseAim(text, PATHS)),
    wording: of(WORDS, (text) => isSameGoal(text, `fix ${text}`)),
    terms: of(WORDS, (text) => [extractTerms(text), fingerprintText(text), listCues(text), isWorthKeeping(text)]),
    names: of(WORDS, (text) => [findMentionedPaths(text, PATHS), branchName(1, text)]),
    asked: of(WORDS, (text) => [
      asksToRemoveTests(text, PATHS),
      asksToEdit(text, PATHS),
      asksToChangeTests(text),
      asksToUse(text, "any"),
    ]),
    secrets: of(WORDS, (text) => createRedactor([...findSecretsInFile(text), ...findSecretsInCommand(text)])(text)),
    terminal: of("\u001b¦[¦]¦;¦\r¦修", (text) => [sanitise(text), truncateLine(text, 80)]),

    "policy's shell": of(SHELL, analyseShell),
    "checks' shell": of(SHELL, readCommand),
    makefile: of("test:¦A = ¦$(A)¦A += ¦\\\n¦#¦;¦make test¦=", (text) => make.detect(projectOf({ Makefile: text }))),
    tsconfig: of("{¦}¦,¦//¦/*¦*/", describeTsconfig),
    manifests: of('[¦]¦=¦[tool.mypy]\n¦pytest¦eslint¦replace ¦(¦#¦{¦}¦"scripts":', (text) =>
      ["package.json", "pyproject.toml", "go.mod", "yarn.lock"].map((name) => manifest(name)(text)),
    ),
    detection: keyed('"scripts": =,¦"workspaces": =,¦"packageManager": =,¦"devDependencies": =,', (text) => {
      const json = JSON.stringify(parseYaml(`{${text}}`.replaceAll("*x", "1"), "file").value);
      const project = projectOf({ "package.json": json, "pyproject.toml": text, "go.mod": text, "Cargo.toml": text });
      return Promise.all(ECOSYSTEMS.map(({ detect }) => detect(project)));
    }),
    ...Object.fromEntries(
      fragments(TOOLS).map((tool) => [`${tool} output`, of(OUTPUT, (text) => readOutput(tool, text))]),
    ),
    diagnosis: of(OUTPUT, (output) =>
      diagnoseSetupProblem(
        checkOf("a"),
        { output: output.slice(0, 12_000), findings: [], tests: [] },
        { whyAbsent() {}, isUninstalled() {}, findSourceRoot() {}, explainHiddenPath() {} },
      ),
    ),

    "text calls": of(
      '<think>¦</think>¦<tool_call>¦</tool_call>¦```¦{"name":"a","arguments":¦{"function":¦{¦}¦[¦]',
      (text) => parseCallsInText(withoutThinking(text), [{ name: "a" }]),
    ),
    "tool results": of("ms¦duration", (text) => fingerprintCall({ name: "a", args: {} }, text)),
    edits: of("\r\n¦\r¦“¦b", (text) => [
      replaceText(text, " a\n b", text),
      replaceText(`a\n${text}b`, ` ${text}b`, "a"),
    ]),
  };
}
