import { PassThrough } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { escapeWildcards, formatRule, matchesWildcard, parseRule } from "../src/base/config/permission-rule.ts";
import { UserError } from "../src/base/errors.ts";
import { splitFrontMatter } from "../src/base/front-matter.ts";
import { parseCount, parseDuration } from "../src/base/parse-units.ts";
import { decodeText } from "../src/base/text-file.ts";
import { formatDuration } from "../src/base/units.ts";
import { parseYaml, setInYaml } from "../src/base/yaml.ts";
import { parseSteps, shellQuote } from "../src/checks/parsing/shell.ts";
import { parseCallsInText } from "../src/models/text-calls.ts";
import { receiveMessages } from "../src/operations/daemon-client/protocol.ts";
import { formatLearningBullet } from "../src/state/memory/file/bullet.ts";
import { readBullets } from "../src/state/memory/file/markdown.ts";
import { collapseWhitespace, normalizeTags } from "../src/state/memory/learning.ts";
import { parseGitStatus } from "../src/workspace/snapshot/git-status.ts";
import { parsers } from "./support/parsers.ts";
import { scratch } from "./support/scratch.ts";

const SEEDED = { seed: 1, numRuns: Number(process.env.VITEST_FUZZ_RUNS ?? 60) };
const holds = (...parts) => fc.assert(fc.property(...parts), SEEDED);

const joined = (unit, maxLength) => fc.array(unit, { maxLength }).map((parts) => parts.join(""));
const awkward = fc.constantFrom(..." \n'\"\\*()<>;,%#:-`$", "<!--", "-->", "%2C", "é", "修", "😀");
const text = joined(fc.oneof(awkward, fc.string({ maxLength: 3 })), 10);

test.for(Object.keys(parsers()))("reading any %s gives a value or a UserError", async (name) => {
  const [pieces, read] = parsers(scratch())[name];
  const isLines = pieces.every((piece) => piece.endsWith("\n"));
  const stray = { arbitrary: fc.string({ unit: "binary", maxLength: 2 }), weight: 1 };
  const input = joined(fc.oneof({ arbitrary: fc.constantFrom(...pieces), weight: 20 }, stray), isLines ? 2 : 12);

  const survives = async (given) => {
    try {
      await read(given);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  };
  await fc.assert(fc.asyncProperty(input, survives), SEEDED);
});

test.for([
  ["settings", "concurrency: &x [*x]\n", /:1: \*x stands inside the value that it names/],
  ["case file", "priority: {toString: 1}\n", /:1: priority: .* is not a whole number/],
  ["goal file", "tz: {toString: 1}\n", /:2: tz: .* is not a time zone/],
  ["duration", `${"0".repeat(200)}1s`, /is not a duration/],
])("%s: what once crashed or hung is refused", ([name, given, why]) => {
  expect(() => parsers(scratch())[name][1](given)).toThrow(why);
});

test("repeats that once used up the stack or the memory are read", async () => {
  const { makefile } = parsers();
  expect(parseCallsInText("<tool_call>".repeat(20_000), [{ name: "a" }])).toEqual([]);
  expect(await makefile[1](`A := a\n${"A := $(A)$(A)\n".repeat(40)}test:\n\techo $(A)\n`)).toHaveLength(1);
});

test("durations, counts and rules read back as they were written", () => {
  holds(
    fc.integer({ min: 1, max: 3599 }),
    (seconds) => parseDuration(formatDuration(seconds * 1000)) === seconds * 1000,
  );
  holds(fc.integer({ min: 1 }), (count) => parseCount(count.toLocaleString("en-US")) === count);
  holds(text, (given) => {
    const rule = { tool: "run_command", pattern: escapeWildcards(given.trim()) };
    expect(parseRule(formatRule(rule))).toEqual(rule);
    expect(matchesWildcard(rule.pattern, given.trim())).toBe(true);
  });
});

test("quoted words, YAML values and front matter read back", () => {
  holds(fc.array(text), (words) => {
    expect(parseSteps(["echo", ...words].map(shellQuote).join(" ")).map((step) => step.words)).toEqual([
      ["echo", ...words],
    ]);
  });
  holds(fc.array(text), (allow) => {
    const written = setInYaml("# Mine\nmodel: a/b\n", ["permissions", "allow"], allow);
    expect(parseYaml(written, "file").value).toEqual({ model: "a/b", permissions: { allow } });
  });
  holds(text, (body) => {
    expect(splitFrontMatter(`---\na: 1\n---\n${body}`, "file")).toEqual({
      matter: "\na: 1\n",
      body: body.trim(),
      bodyLine: 4,
    });
  });
});

test("a learning reads back from its line of MEMORY.md", () => {
  holds(text, fc.array(text), fc.boolean(), (words, labels, pinned) => {
    const fields = {
      text: collapseWhitespace(`Use ${words}`),
      tags: normalizeTags(labels),
      triggers: [],
      team: null,
      pinned,
    };
    expect(readBullets([formatLearningBullet("ab12", fields)], "file")).toMatchObject([{ key: "ab12", ...fields }]);
  });
});

test("files decode to what was saved", () => {
  holds(text, fc.constantFrom("utf8", "utf16le"), (given, encoding) => {
    expect(decodeText(Buffer.from(`\ufeff${given.replaceAll("\n", "\r\n")}`, encoding), "file")).toBe(given);
  });
});

test("a tool call that is written as text keeps its arguments", () => {
  const wrapper = fc.constantFrom(["", ""], ["<tool_call>", "</tool_call>"], ["```json\n", "\n```"]);
  holds(text, wrapper, (content, [before, after]) => {
    const written = before + JSON.stringify({ name: "a", arguments: { content } }) + after;
    expect(parseCallsInText(written, [{ name: "a" }])).toMatchObject([
      { name: "a", json: JSON.stringify({ content }) },
    ]);
  });
});

test("git's status gives back any path and branch", () => {
  const branch = joined(fc.constantFrom(..."a/()#é"), 6).map((name) => `${name}x`);
  holds(text, branch, (path, name) => {
    const lines = [
      `# branch.head ${name}`,
      `1 .M N... 100644 100644 100644 aa bb ${path}`,
      `1 D. N... 100644 000000 000000 aa bb ${path}`,
      `u UU N... 100644 100644 100644 100644 aa bb cc ${path}`,
      `? ${path}`,
    ];
    expect(parseGitStatus(lines)).toEqual({
      head: null,
      branch: name,
      changed: [{ path, mode: "100644", stored: { mode: "100644", hash: "aa" } }],
      unmerged: [path],
      removed: [path],
      untracked: [path],
    });
  });
});

test("the socket's messages arrive however they are cut, and what is not JSON ends the line", async () => {
  const property = fc.asyncProperty(fc.array(text), fc.integer({ min: 1, max: 9 }), text, async (names, size, junk) => {
    const [socket, heard] = [new PassThrough(), []];
    receiveMessages(socket, (message) => heard.push(message));

    const sent = names.map((name) => ({ type: "handover", name }));
    const bytes = Buffer.from(`${sent.map((message) => `${JSON.stringify(message)}\n`).join("")}x${junk}\n`);
    for (let at = 0; at < bytes.length; at += size) socket.write(bytes.subarray(at, at + size));
    await new Promise((closed) => socket.on("close", closed));
    expect(heard).toEqual(sent);
  });
  await fc.assert(property, SEEDED);
});
