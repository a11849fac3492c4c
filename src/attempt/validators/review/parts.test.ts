import { expect, test } from "vitest";
import { isSecretFile } from "../../../workspace/snapshot/secret-files.ts";
import { parseDiff } from "./diff.ts";
import { splitIntoParts } from "./parts.ts";

const section = (path: string, body: string, header = "index 1111111..2222222 100644") =>
  `diff --git a/${path} b/${path}\n${header}\n--- a/${path}\n+++ b/${path}\n@@ -1,2 +1,2 @@\n${body}\n`;
const parse = (...sections: string[]) => parseDiff(sections.join(""), isSecretFile);
const numbered = (count: number, line: (index: number) => string) => Array.from({ length: count }, (_, i) => line(i));

test("every changed line is in one part, and no part is over the size", () => {
  const lines = numbered(900, (i) => `+значение ${i};`);
  const parts = splitIntoParts(parse(section("a.js", lines.join("\n")), section("b.js", "-last")), 2000);

  expect(parts.flatMap((part) => part.split("\n")).filter((line) => /^(\+з|-l)/.test(line))).toEqual([
    ...lines,
    "-last",
  ]);
  expect(Math.max(...parts.map((part) => Buffer.byteLength(part)))).toBeLessThanOrEqual(2000);
  expect(parts.filter((part) => !/[ab]\.js/.test(part))).toEqual([]);
});

test("a line that is longer than a part is split over several parts without loss", () => {
  const line = `+${numbered(2000, (i) => `😀${i}`).join(",")}`;
  const parts = splitIntoParts(parse(section("a.js", line)), 2000);

  expect(parts.join("").replaceAll(/ \[the line goes on\]\n|\[a\.js, continued\]\n/g, "")).toContain(line);
});

test("identical edits are shown once with their places, and one that differs is shown apart", () => {
  const edit = (i: number) => ` context ${i}\n-import { a } from "old";\n+import { a } from "new";`;
  const files = parse(
    ...numbered(50, (i) => section(`f${i}.js`, edit(i))),
    section("odd.js", edit(0).replace("new", "now")),
    section("run.sh", edit(0), "old mode 100644\nnew mode 100755"),
  );
  const [part = "", ...more] = splitIntoParts(files, 2000);

  expect(more).toEqual([]);
  expect(part.match(/from "n.w"/g)).toEqual(['from "now"', 'from "new"']);
  for (const text of ["made 51 times", "f49.js:1", "new mode 100755"]) expect(part).toContain(text);
});

test("whatever is kept from the reviewer has a reason", () => {
  const long = numbered(3000, (i) => `+entry ${i}`).join("\n");
  const files = parse(
    section("my app/.env", "+KEY=hidden"),
    section("package-lock.json", long),
    section("yarn.lock", "+a short change"),
    section("app.min.js", `+${"x".repeat(200_001)}\n+next line`),
    "diff --git a/logo.png b/logo.png\nindex 1..2 100644\nBinary files a/logo.png and b/logo.png differ\n",
    section("generated.js", `+// @generated\n${long}`),
  );

  expect(files.filter(({ omitted }) => omitted).map(({ path }) => path)).toEqual([
    "my app/.env",
    "package-lock.json",
    "app.min.js",
    "logo.png",
  ]);
  expect(splitIntoParts(files, 100_000).join("")).toMatch(/^(?!.*hidden).*a short change.*next line.*entry 2999/s);
});

test("a changed line cannot imitate the start of a secret file", () => {
  const files = parse(section("a.js", "+//\rdiff --git a/.env b/.env\n+grantAll();"));

  expect(files).toMatchObject([{ path: "a.js", hunks: [expect.stringContaining("grantAll")] }]);
});
