import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { parseSettings } from "./schema.ts";
import { readTextFile } from "./text-file.ts";
import { formatDuration, parseCount, parseDollars, parseDuration } from "./units.ts";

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
  ["sandbox: maybe\n", /:1: sandbox must be auto, require, off/],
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

test("amounts read as people write them", () => {
  expect(["90s", "1h 30m", "1.5 hours"].map((text) => parseDuration(text))).toEqual([90_000, 5_400_000, 5_400_000]);
  expect(["50,000", "50k", "1.1M"].map(parseCount)).toEqual([50_000, 50_000, 1_100_000]);
  expect(["$2", "0.50 USD", ".5"].map(parseDollars)).toEqual([2, 0.5, 0.5]);
  expect([450, 61_000, 3_600_000, 90_000_000].map(formatDuration)).toEqual(["450ms", "1m1s", "1h", "1d1h"]);
});

test("amounts that could mean two things are refused", () => {
  for (const text of ["30", "soon", "-5m", "5m later", "0s", "100d"]) expect(() => parseDuration(text), text).toThrow();
  for (const text of ["0", "1.5", "1.000", "1,5", "", "-1"]) expect(() => parseCount(text), text).toThrow();
  for (const text of ["0", "1,50", "€2", "Infinity"]) expect(() => parseDollars(text), text).toThrow();
});
