import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { readTextFile } from "../text-file.ts";
import { parseEnvFile } from "./env-file.ts";
import { isRuleWritable } from "./permission-rule.ts";
import { parseSettings } from "./schema.ts";
import { readTeamFile } from "./team-schema.ts";

function read(content) {
  const file = join(scratch({ "config.yaml": content }), "config.yaml");
  return parseSettings(readTextFile(file), file);
}

const CLEAN = "limits:\n  maxCost: 2\n  timeout: 90m\nchecks:\n  test:\n    command: echo café\n    network: true\n";

test.each([
  ["a byte-order mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16()],
  ["tabs", CLEAN.replaceAll("  ", "\t")],
  ["no-break spaces", CLEAN.replaceAll("  ", "\u00a0\u00a0")],
  ["other letter case", CLEAN.replace("limits", "Limits").replace("maxCost", "max-cost").replace("true", "Yes")],
  ["other units", CLEAN.replace("2", "$2").replace("90m", "1h30m")],
])("settings saved with %s read like clean ones", (_, content) => {
  expect(read(content)).toEqual({
    limits: { maxCost: 2, timeout: 5_400_000 },
    checks: { test: { command: "echo café", network: true } },
  });
});

test.each([
  ["model: a/b\nconcurency: 2\n", /:2: concurency is not a setting\. Did you mean "concurrency"\?/],
  ["checks:\n  test:\n    timeout: 20\n", /:3: checks.test.timeout.* not a duration with a unit/],
  ["readable: ~\n", /:1: YAML reads ~ alone as nothing/],
  ["readable:\n  - ~/data\n  - ~\n", /:3: YAML reads ~ alone as nothing/],
  ["sandbox: maybe\n", /:1: sandbox must be auto, require, runtime, off/],
  ["model: a/b\nmodel: c/d\n", /:2: Map keys must be unique/],
  ["model: a/b\ncopyFiles: *.env\n", /:2: text that starts with \* needs quotes/],
  ["providers:\n  x: { baseUrl: 'http://a', keyVariable: sk-live-123 }\n", /:2: .*not its value\.$/],
  ["mcpServers:\n  a__b: { command: x }\n", /letters/],
  ["mcpServers:\n  a: { command: x, url: 'http://a/' }\n", /either/],
  ["mcpServers:\n  a: { url: 'http://me:secret@a/' }\n", /^(?!.*secret).*password/s],
  ["mcpServers:\n  a: { command: x, env: { TOKEN: secret } }\n", /^(?!.*secret).*mcpServers\.a\.env/s],
  ["- a\n", /:1: The file must hold/],
  [Buffer.from("model: a/b\n# caf\xe9\n", "latin1"), /:2: this is not UTF-8/],
  [Buffer.from("model: a/b\n", "utf16le"), /:1: this is not UTF-8 text\. Save it as UTF-8/],
  ["#".repeat(1_100_000), /larger than the limit/],
  [
    [..."abcdefgh"].map((name, i, all) => `${name}: &${name} [${i ? `*${all[i - 1]},`.repeat(9) : 1}]`).join("\n"),
    /aliases expand/,
  ],
])("bad settings %# name the place and the cause", (content, message) => {
  expect(() => read(content)).toThrow(message);
});

const rule = (tool, pattern) => ({ tool, pattern });
const denying = (text) => read(`permissions:\n  deny: ${text}\n`).permissions.deny;

test.each([
  "run_command(rm *), run_command(git push*)",
  "run_command(rm *);run_command(git push*),",
  "run_command(rm *) run_command(git push*)",
  "\n    - run_command(rm *), run_command(git push*)",
  "|\n    run_command(rm *)\n    run_command(git push*)",
])("the rules %j are two", (text) => {
  expect(denying(text)).toEqual([rule("run_command", "rm *"), rule("run_command", "git push*")]);
});

test("a comma or a lone parenthesis inside a pattern does not split the rule", () => {
  expect(denying("run_command(f(a), g(b))")).toEqual([rule("run_command", "f(a), g(b)")]);
  expect(denying("run_command(echo :) a)")).toEqual([rule("run_command", "echo :) a")]);
  expect(isRuleWritable(rule("run_command", "echo ), fetch_url, a("))).toBe(false);
});

test.each([
  ["fallbackModels: a/b, c/d", { fallbackModels: ["a/b", "c/d"] }],
  ["copyFiles: .env.test, a.{js,ts}", { copyFiles: [".env.test", "a.{js,ts}"] }],
  ['copyFiles: ["a, b.txt"]', { copyFiles: ["a, b.txt"] }],
  ["checks:\n  test:\n    env: A, B", { checks: { test: { env: ["A", "B"] } } }],
  [
    "hooks:\n  beforeTool:\n    match: a, b\n    command: c",
    { hooks: { beforeTool: [{ match: "a|b", command: "c" }] } },
  ],
  ["checks: { Lint: Off, test: NO }", { checks: { lint: { command: "off" }, test: { command: "off" } } }],
  ["sandbox: OFF\npermissions: { mode: Read Only }", { sandbox: "off", permissions: { mode: "read-only" } }],
  ["setup: npm ci # it's slow\nmodel: a/b #cheap", { setup: "npm ci", model: "a/b" }],
  [
    "mcpServers:\n  a: { command: x, args: [1.10, 007] }",
    { mcpServers: { a: { command: "x", args: ["1.10", "007"] } } },
  ],
  ["limits: { maxCost: 0.10, maxTokens: 1e6 }", { limits: { maxCost: 0.1, maxTokens: 1_000_000 } }],
  ["memory: { holdout: 0.10 }", { memory: { holdout: 0.1 } }],
  [
    "models:\n  a/b: { price: { input: 0.0, output: 1.250 } }",
    { models: { "a/b": { price: { input: 0, output: 1.25 } } } },
  ],
])("%j holds as it was meant", (content, expected) => {
  expect(read(content)).toEqual(expected);
});

test.each([
  ['checks:\n  test: grep -q "a # b" file', /:2: YAML cuts this value at #/],
  ["setup: ./issue.sh --id #12", /:1: YAML cuts this value at #/],
  ["checks:\n  test: !grep -q a file", /:2: .*starts with !/],
  ["limits:\n  maxTokens: 500.000", /:2: .*two ways\. Write 500000 for thousands/],
  ["dailyCost: 1.000", /:1: .*two ways/],
  ["dailyCost: 1,5", /:1: .*two ways\. Use a decimal point, as in 1\.5/],
  ["limits: { maxCost: 1,5 }", /:1: .*a comma ends the value/],
  ["checks:\n  lint: On", /:2: .*a command or `off`/],
  ["checks:\n  tests: off", /:2: .*Did you mean "test"/],
  ["models:\n  gpt: { contextWindow: 8k }", /:2: .*provider\/id/],
  ["permissions:\n  deny: run_command(echo (*), run_command(rm *)", /:2: .*several rules/],
])("%j is refused, since it would not hold", (content, message) => {
  expect(() => read(content)).toThrow(message);
});

test("the env file is read as a shell reads it", () => {
  const text = "# Keys\n\nexport A=1 # mine\nB=\"x#y\"\nC='two\nlines'\n D = 4\nE=\n";
  expect(parseEnvFile(text, "env")).toEqual({ A: "1", B: "x#y", C: "two\nlines", D: "4", E: "" });
});

test.each(["B=se#cret", "B: secret", 'B="secret', "B=“secret”", "B=$(cat secret)", 'B="a"secret'])(
  "%j in the env file is refused with its line and without its value",
  (line) => {
    expect(() => parseEnvFile(`A="1\n2"\n${line}\n`, "env")).toThrow(/^env:3: (?!.*cret)/);
  },
);

test("a team's description needs no quotes, and a team file that would lose `readOnly` is refused", () => {
  const readTeam = (content) => readTeamFile(join(scratch({ "a.md": content }), "a.md"));

  expect(readTeam("---\ndescription: Audit: all\ntools: read_file, search\n---\nRead.")).toMatchObject({
    description: "Audit: all",
    tools: ["read_file", "search"],
  });
  expect(() => readTeam("# Audit\n---\nreadOnly: true\n---\nRead.")).toThrow(":3: `readOnly` is outside");
  expect(() => readTeam("")).toThrow("is empty");
});
