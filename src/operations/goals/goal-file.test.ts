import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { readGoalFile } from "./goal-file.ts";

const CLEAN =
  '---\nuntil:\n  - test -f a\nmax-cost: 2\ntimeout: 90m\nschedule: "*/5 * * * *"\n---\nWrite the café note\n';

function read(content) {
  const { trustDigest, ...goal } = readGoalFile(join(scratch({ "a.md": content }), "a.md"));
  return goal;
}

test.each([
  ["no quirks", CLEAN],
  ["a byte-order mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["tabs and a blank first line", `\n${CLEAN.replace("  -", "\t-")}`],
  ["other spellings", CLEAN.replace("max-cost: 2", "Max_Cost: $2").replace("90m", "1h30m")],
  ["a schedule without quotes", CLEAN.replace('"*/5 * * * *"', "*/5 * * * * # often")],
])("a goal file with %s is read", (_, content) => {
  expect(read(content)).toEqual({
    text: "Write the café note",
    options: { until: ["test -f a"], maxCost: 2, timeout: 5_400_000 },
    schedule: { expression: "*/5 * * * *" },
  });
});

test.each([
  ["---\npriority: 1\nmax-cots: 2\n---\nDo it", /a\.md:3: .*Did you mean "max-cost"/],
  ["\n---\ntimeout: 30\n---\nDo it", /a\.md:3: timeout: .*unit/],
  ["---\nschedule: 0 0 31 2 *\n---\nDo it", /a\.md:2: .*never comes/],
  ["---\ntz: Mars/Base\n---\nDo it", /a\.md:2: .*not a time zone/],
  ["---\nuntil: ! grep -q TODO a\n---\nDo it", /a\.md:2: .*needs quotes/],
  ["---\nuntil:\n  - [ -f a ]\n---\nDo it", /a\.md:3: .*needs quotes/],
  ["---\npriority: 1\nDo it", /a\.md:1: .*no closing/],
  ["---\npriority: 1\n---\n", /a\.md:4: the goal is empty/],
])("%j is refused with its line and cause", (content, message) => {
  expect(() => read(content)).toThrow(message);
});

test("a file past the limit is refused", () => {
  expect(() => read("x".repeat(2 ** 20 + 1))).toThrow("1 MiB");
});

const MATTER = "---\nmax-cost: 0.5\nmode: read-only\n---\n";

test.each([
  [`# Docs\n\n${MATTER}Do it`, 4],
  [`Do it\n\n${MATTER}`, 4],
  [`\`\`\`markdown\n${MATTER}Do it\n\`\`\``, 3],
  [`---\npriority: 1\n---\n${MATTER}Do it`, 5],
  [`${MATTER.slice(4)}Do it`, 1],
  [`${MATTER.replaceAll("---", "—")}Do it`, 2],
  ["+++\nmax-cost = 0.5\n+++\nDo it", 2],
  ["Do it\n\nmax-cost: 0.5\nmode: read-only\n", 3],
  ["---\npriority: 1\n---\nmax-cost: 0.5\n\nDo it", 4],
  ["# Docs\nmax-cost: 0.5\n\nDo it", 2],
])("options outside the front matter are refused (%#)", (content, line) => {
  expect(() => read(content)).toThrow(`a.md:${line}: \`max-cost\` is outside the front matter`);
});

test.each([
  "Check: the links work",
  "Document this:\n\n```yaml\nmax-cost: 2\n```",
  "Add this step:\n\n```yaml\nrun: npm test\n```",
  "Do it\n\n---\n\nNote: be brief\n\n---\n",
  `---\n---\nWrite this file:\n\`\`\`\n${MATTER}\`\`\``,
])("%j is only text", (content) => {
  expect(read(content).options).toEqual({});
});

test("prose, lists and cron syntax need no quotes", () => {
  const matter =
    "description: Weekly: tidy [a] #1\n  and more: yes\ntag: a, B\nallow-edit: a/*, b/*\nschedule: * * * * 1#2";
  expect(read(`---\n${matter}\n---\nDo it`)).toMatchObject({
    options: { tag: ["a", "b"], allowEdit: ["a/*", "b/*"] },
    schedule: { expression: "* * * * 1#2" },
  });
});

test.each([
  ["max-cost: 1\nmaxCost: 9", /a\.md:\d: maxCost: .*set twice/],
  ["description: a: b\n  c\nuntil: grep -q '# TODO' a && grep ' # b' a", /a\.md:4: YAML cuts/],
  ["max-tokens: 500.000", /a\.md:2: .*two ways/],
  ["tz: BST", /a\.md:2: .*abbreviation/],
])("%j is refused, since it would not hold", (matter, message) => {
  expect(() => read(`---\n${matter}\n---\nDo it`)).toThrow(message);
});
