import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeFile } from "./project-file.ts";
import { spliceText } from "./splice.ts";

const bytesOf = (text) => Buffer.from(text, "latin1");
const change = (bytes, from, to) => spliceText(decodeFile(bytes), decodeFile(bytes).text.replace(from, to));

test("an edit writes UTF-8 and keeps every other byte, whatever they are", () => {
  const around = fc.array(
    fc.constantFrom(0x0a, 0x0d, 0x61, 0x80, 0xa0, 0xbd, 0xbf, 0xc3, 0xe2, 0xed, 0xef, 0xf0, 0xf4),
  );
  const property = fc.property(fc.constantFrom("", "\ufeff"), around, around, (mark, before, after) => {
    const withWord = (word) => Buffer.concat([mark, before, word, after].map((part) => Buffer.from(part)));
    expect(change(withWord("OLD"), "OLD", "né😀")).toEqual(withWord("né😀"));
  });
  fc.assert(property, { seed: 2, numRuns: 1000 });
});

test("an invalid byte may be repaired or deleted, and the others stay", () => {
  expect(change(bytesOf("a\xe9 b\xe8 c\xe7"), "b\ufffd", "be")).toEqual(bytesOf("a\xe9 be c\xe7"));
});

test("new text that copies invalid bytes keeps them, or is refused if they could be mixed up", () => {
  expect(change(bytesOf("a\xe9b"), "a\ufffdb", "x\ufffdy")).toEqual(bytesOf("x\xe9y"));
  expect(() => change(bytesOf("a\xe9 b\xe8."), "a\ufffd b\ufffd.", "b\ufffd a\ufffd!")).toThrow("not UTF-8");
});

test("a UTF-16 file is read, and an edit of it is refused", () => {
  const bytes = Buffer.from("\ufeffone", "utf16le");
  expect(decodeFile(bytes).text).toBe("one");
  expect(() => change(bytes, "one", "two")).toThrow("UTF-16");
});
