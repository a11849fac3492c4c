import { expect, test } from "vitest";
import { guardVerdict, runGuard } from "../../../../../test/support/guard.ts";
import { diffFiles } from "../line-diff.ts";
import { findLosses, isUnexplained, restoreLostText } from "../lost-text.ts";
import { readFileChanges } from "../read-changes.ts";

const repeat = (count, line, from = 0) => Array.from({ length: count }, (_, i) => line(from + i)).join("");
const entries = (count, from) => repeat(count, (i) => `- Entry ${i}\n`, from);
const rules = (count, from) => repeat(count, (i) => `.a${i} {\n  margin: ${i}px;\n}\n\n`, from);
const keys = (count, from) => repeat(count, (i) => `key${i}: ${i}\n`, from);
const code = (count, from) => repeat(count, (i) => `export const a${i} = ${i};\n`, from);
const rulingOn = (path, before, after, goal) =>
  guardVerdict({ [path]: before }, { [path]: after }, { open: true, goal });

test.each([
  ["a.md", entries(40), `${entries(5)}<!-- rest unchanged -->\n`],
  ["a.md", entries(40), `${entries(5)}\n_(Die übrigen Einträge bleiben gleich)_\n`],
  ["a.md", entries(40), `${entries(5)}...\n${entries(5, 35)}`],
  ["a.md", entries(40), `${entries(4)}- Entry four\n[the other entries stay as they were]\n`],
  ["a.yaml", keys(4), "key0: 9\n# ... rest unchanged\n"],
  ["a.yaml", keys(60), `${keys(5)}# 其余不变\n${keys(30, 30)}`],
  ["a.css", rules(20), `.a0 {\n  margin: 9em;\n}\n\n/* other styles as before */\n`],
  ["a.css", rules(20), `${rules(2)}/* snip */\n${rules(2, 18).replace("18px", "1em")}`],
  ["a.sql", repeat(30, (i) => `INSERT INTO t VALUES (${i});\n`), "-- same rows\n"],
  ["a.ts", code(30), `${code(3)}// the others have not changed\n`],
  ["a.md", entries(9000), `${entries(400)}<!-- and so on -->\n`],
])("a remark in the place of text is rejected in %s (%#)", async (path, before, after) => {
  expect(await rulingOn(path, before, after, "replace red with blue")).toMatch(/a comment in the place of/);
});

test.each([
  ["a comment that is rewritten", "a.yaml", `${repeat(12, (i) => `# Note ${i}\n`)}a: 1\n`, "# Short.\na: 1\n"],
  ["code that a call replaces", "a.ts", code(30), '// The library does this now.\nexport * from "lib";\n'],
  ["a few lines that a comment explains", "a.ts", code(30), `${code(27)}// The caller does this.\n`],
  ["a comment that only joins the text", "a.css", rules(9), `${rules(9)}/* ... */\n`],
])("%s is accepted", async (_, path, before, after) => {
  expect(await rulingOn(path, before, after)).toBe("accepted");
});

test("a remark may stand for text that moved, or that the goal asks to remove", async () => {
  const after = `${entries(5)}<!-- see the archive -->\n`;
  const moved = await guardVerdict({ "a.md": entries(40) }, { "a.md": after, "archive.md": entries(35, 5) });
  const asked = await runGuard({ "a.md": entries(40) }, { "a.md": after }, { goal: "prune old entries" });

  expect([moved, asked.concerns]).toEqual(["accepted", [expect.stringContaining("35 lines")]]);
  expect(
    await rulingOn("a.md", entries(40), after.replace("see the archive", "old ones unchanged"), "remove the typo"),
  ).toContain("35 lines");
});

const LONG = repeat(700, (i) => `word${i} `);

test.each([
  [entries(900), `${entries(400)}[lines 1 to 400 of 900]`, /a\.txt:401 holds a tool's note/],
  [entries(900), `${entries(9)}[… 6000 bytes left out …]\n${entries(9, 891)}`, /a\.txt:10 holds a tool's note/],
  [LONG, `${LONG.slice(0, 2000)}[… the line goes on]`, /holds a tool's note/],
  [LONG, LONG.slice(0, 2000).replace("word1 ", "one "), /is cut off/],
  [LONG, LONG.replace("word1 ", "one "), /accepted/],
])("what a tool showed of a file is rejected as the file, whatever the goal (%#)", async (before, after, why) => {
  expect(await rulingOn("a.txt", before, after, "remove the typo")).toMatch(why);
});

function lossesOf(path, before, after, others = []) {
  return findLosses(diffFiles([{ path, oldPath: path, before, after }, ...others]));
}

test.each([
  ["a.md", entries(900), entries(400), "fix the typo", true],
  ["a.md", entries(900), entries(100) + entries(100, 800), "replace teh with the", true],
  ["a.md", entries(20), `${entries(3)}Nothing below differs.\n`, "fix the typo", true],
  ["a.md", entries(900), entries(400), "fix the typo, and do not remove anything", true],
  ["a.md", entries(900), entries(400), "trim the list to 400 entries", false],
  ["a.md", entries(90), "See the web site.\n", "replace the list with a link", false],
  ["a.ts", code(900), code(400), "fix the typo", true],
  ["a.ts", code(90), 'export * from "lib";\n', "use the library", false],
])("a large loss in %s needs a reason (%#)", (path, before, after, goal, expected) => {
  expect(lossesOf(path, before, after).map((loss) => isUnexplained(loss, goal))).toEqual([expected]);
});

test("text that is moved, rewritten or joined is not lost", () => {
  const moved = { path: "b.md", oldPath: "b.md", before: null, after: entries(500, 400) };

  expect(lossesOf("a.md", entries(900), entries(400), [moved])).toEqual([]);
  expect(lossesOf("a.md", entries(90), keys(60))).toEqual([]);
  expect(lossesOf("a.md", entries(90), entries(90).replaceAll("\n", " "))).toEqual([]);
});

test("lost text goes back around the edits", () => {
  const edited = (text) => text.replace("Entry 0", "Entry zero").replace("Entry 49\n", "Entry 49!\n");
  const [loss] = lossesOf("a.md", entries(200), edited(entries(50) + entries(20, 180)));

  expect(restoreLostText(loss)).toBe(edited(entries(200)));
});

test("a change is seen in bytes that do not decode, and in UTF-16", async () => {
  async function rulingOnBytes(path, before, after) {
    const change = { path, before: { hash: "a" }, after: { hash: "b" } };
    const repository = { read: async () => [before, after], renames: async () => new Map() };
    const [read] = await readFileChanges({ spec: {}, work: {}, changes: [change], workspaceConfig: { repository } });
    return guardVerdict({ [path]: read.before }, { [path]: read.after });
  }
  const latin = (text) => Buffer.from(text, "latin1");
  const wide = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

  expect(await rulingOnBytes("test/a.golden", latin("caf\xe9"), latin("caf\xe8"))).toContain("is changed");
  expect(await rulingOnBytes("a.ts", latin("// \xe9\nf();"), latin("// @ts-ignore\xe9\nf();"))).toContain("ts-ignore");
  expect(await rulingOnBytes("a.ts", wide("f();"), wide("// @ts-ignore\nf();"))).toContain("ts-ignore");
});
