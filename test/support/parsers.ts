// Every reader of text that goald has written, with pieces of its own syntax for a fuzzer to join.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fingerprint } from "../../src/agent/repeats.ts";
import { isSameGoal } from "../../src/cache/wording/index.ts";
import { aimOf } from "../../src/checks/aim.ts";
import { diagnose } from "../../src/checks/diagnose.ts";
import { ECOSYSTEMS, readersOf } from "../../src/checks/ecosystems/index.ts";
import { make } from "../../src/checks/ecosystems/make.ts";
import { expandScripts } from "../../src/checks/ecosystems/node/expand.ts";
import { describeTsconfig } from "../../src/checks/ecosystems/node/tsconfig.ts";
import { isFitToCheck } from "../../src/checks/ecosystems/shell.ts";
import { readRun } from "../../src/checks/read-run.ts";
import { oneLine, plain } from "../../src/cli/terminal.ts";
import { splitFrontMatter } from "../../src/config/front-matter.ts";
import { describeModel } from "../../src/config/model-choice.ts";
import { matches, parseRule } from "../../src/config/rule.ts";
import { parseSettings, readTeamFile } from "../../src/config/schema.ts";
import { parseCount, parseDollars, parseDuration, parseShare } from "../../src/config/units.ts";
import { parseYaml } from "../../src/config/yaml.ts";
import { pathsNamed } from "../../src/coordinator/reuse/situation.ts";
import { readOptionsFile } from "../../src/evals/options-file.ts";
import { parseScenario } from "../../src/evals/scenario/format.ts";
import { invocationsIn } from "../../src/executors/fixers/typescript/command.ts";
import { readBullets } from "../../src/memory/file/markdown.ts";
import { gistOf } from "../../src/memory/likeness.ts";
import { isWorthKeeping } from "../../src/memory/screen.ts";
import { cuesIn } from "../../src/memory/triggers.ts";
import { readGoalFile } from "../../src/operations/goal-file.ts";
import { texts } from "../../src/operations/options.ts";
import { repositoryName } from "../../src/operations/pull-request/github.ts";
import { parseSince } from "../../src/operations/stats.ts";
import { readShell } from "../../src/policy/shell.ts";
import { callsInText, withoutThinking } from "../../src/providers/text-calls.ts";
import { wordsToMatch } from "../../src/queue/words.ts";
import { parseTiming } from "../../src/schedules/cron.ts";
import { secretsInCommand } from "../../src/secrets/command.ts";
import { secretsInFile } from "../../src/secrets/settings.ts";
import { termsOf } from "../../src/store/terms.ts";
import { replaceOnce } from "../../src/tools/replace.ts";
import { redactor } from "../../src/trace/redact.ts";
import { asksToChangeTests, asksToEdit, asksToRemove, asksToUse } from "../../src/validators/guard/asked.ts";
import { changedParts } from "../../src/validators/guard/rules/manifests.ts";
import { branchName } from "../../src/workspace/branch.ts";

/** Pieces are parted by "¦", which no syntax here uses. */
const pieces = (...lists) => lists.flatMap((list) => list.split("¦"));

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
  "tsc¦eslint¦biome¦jest¦vitest¦node --test¦mypy¦pyright¦pytest¦ruff¦go vet¦go test¦cargo clippy¦cargo test¦mocha";
const projectOf = (files) => ({
  paths: Object.keys(files),
  read: async (path) => files[path],
  isInstalled: () => true,
  hasProgram: () => true,
});
const checkOf = (command) => ({ name: "test", kind: "test", command, expanded: command, scope: [], env: [] });

/** A reader that throws is passed over by `readRun`, so here it is made to count. */
function readOutput(tool, output) {
  const faults = [];
  const readers = readersOf(tool).map((reader) => ({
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
  isFitToCheck(command);
  invocationsIn(command, "/project");
  for (const reader of readersOf(command))
    [reader.instrument?.(checkOf(command)), reader.fixCommands?.(checkOf(command), PATHS)];
  const manifest = JSON.stringify({ workspaces: ["a"], scripts: { a: "npm run a" } });
  return expandScripts(command, projectOf({ "package.json": manifest, "a/package.json": '{"name":"a"}' }));
}

/** Each is `[pieces, read]`. Files are written in `folder`. */
export function parsers(folder) {
  const saved = (read) => (text) => {
    writeFileSync(join(folder, "file"), text);
    return read(join(folder, "file"));
  };
  const of = (list, read) => [pieces(ANYWHERE, list), read];
  /** Every key with every odd value, each a whole line. */
  const keyed = (keys, read) => [
    pieces(keys).flatMap((key) => pieces(VALUES).map((value) => `${key.replace("=", value)}\n`)),
    read,
  ];
  const asMatter = (read) => (text) => saved(read)(`---\n${text}---\nBody`);
  const manifest = (name) => (text) => changedParts(name, "", text, { words: new Set(["a"]) });

  return {
    duration: of(UNITS, parseDuration),
    count: of(UNITS, parseCount),
    dollars: of(UNITS, parseDollars),
    share: of(UNITS, parseShare),
    since: of(UNITS, parseSince),
    model: of("openai¦constructor", (text) => describeModel(text, { providers: {}, models: {} }, {})),
    remote: of("git@¦ssh://¦github.com¦.git¦@", repositoryName),
    rule: of("(¦)¦*", (text) => [matches(text, text), parseRule(text)]),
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

    "search words": of(WORDS, wordsToMatch),
    aim: of(WORDS, (text) => aimOf(text, PATHS)),
    wording: of(WORDS, (text) => isSameGoal(text, `fix ${text}`)),
    terms: of(WORDS, (text) => [termsOf(text), gistOf(text), cuesIn(text), isWorthKeeping(text)]),
    names: of(WORDS, (text) => [pathsNamed(text, PATHS), branchName(1, text)]),
    asked: of(WORDS, (text) => [
      asksToRemove(text, PATHS),
      asksToEdit(text, PATHS),
      asksToChangeTests(text),
      asksToUse(text, "any"),
    ]),
    secrets: of(WORDS, (text) => redactor([...secretsInFile(text), ...secretsInCommand(text)])(text)),
    terminal: of("\u001b¦[¦]¦;¦\r¦修", (text) => [plain(text), oneLine(text, 80)]),

    "policy's shell": of(SHELL, readShell),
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
      pieces(TOOLS).map((tool) => [`${tool} output`, of(OUTPUT, (text) => readOutput(tool, text))]),
    ),
    diagnosis: of(OUTPUT, (output) =>
      diagnose(
        checkOf("a"),
        { output: output.slice(0, 12_000), findings: [], tests: [] },
        { absence() {}, isUninstalled() {}, explainHiddenPath() {} },
      ),
    ),

    "text calls": of(
      '<think>¦</think>¦<tool_call>¦</tool_call>¦```¦{"name":"a","arguments":¦{"function":¦{¦}¦[¦]',
      (text) => callsInText(withoutThinking(text), [{ name: "a" }]),
    ),
    "tool results": of("ms¦duration", (text) => fingerprint({ name: "a", args: {} }, text)),
    edits: of("\r\n¦\r¦“¦b", (text) => [
      replaceOnce(text, " a\n b", text),
      replaceOnce(`a\n${text}b`, ` ${text}b`, "a"),
    ]),
  };
}
