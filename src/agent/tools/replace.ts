import { distance } from "fastest-levenshtein";
import { lineAt, truncateEnd } from "../../base/text.ts";

type Replacement = { text: string; line: number; count: number } | { problem: string };

const CARRIAGE_RETURN = /\r(?=\n)/g;
const TRAILING_SPACE = /(?<![ \t\r])[ \t\r]+(?=\n)/g;
const ANY_MARGIN = /^[ \t]+|(?<![ \t\r])[ \t\r]+(?=\n)/gm;

/**
 * The ways to match, from strict to lenient. Each ignores one more kind of difference: line endings, trailing space,
 * indentation, Unicode punctuation. None accepts text that is only similar.
 */
const STAGES = [
  { ignore: CARRIAGE_RETURN },
  { ignore: TRAILING_SPACE },
  { ignore: ANY_MARGIN, reindent: true },
  { ignore: ANY_MARGIN, reindent: true, plain: true },
];

const MAX_PLACES_SHOWN = 8;

/** Replaces the single occurrence of `old`, or with `all` each one. Every other character stays unchanged. */
export function replaceText(text: string, old: string, replacement: string, { all = false } = {}): Replacement {
  for (const { ignore, reindent, plain } of STAGES) {
    const fold = plain ? toAsciiPunctuation : (same: string) => same;
    const needle = fold(old).replace(ignore, "");
    const searched = fold(text).replace(ignore, "");
    // Without its indentation, `  count = 0` would also match in `discount = 0`.
    const mustStartLine = reindent && /^[ \t]/.test(old);
    const starts = needle
      ? findOccurrences(searched, needle, all).filter((at) => !mustStartLine || !at || searched[at - 1] === "\n")
      : [];
    const toOriginal = createIndexMap(fold(text), ignore);

    if (!starts.length) continue;
    if (starts.length > 1 && !all) {
      const lines = starts.map((start) => lineAt(text, toOriginal(start)));
      return {
        problem: `old_text stands in more than one place (lines ${lines.join(", ")}). Add a neighbouring line to it, or set replace_all.`,
      };
    }

    let [result, copied, line] = ["", 0, 0];
    for (const found of starts) {
      let start = toOriginal(found);
      const end = toOriginal(found + needle.length - 1) + 1;
      if (text[start] === "\n" && text[start - 1] === "\r") start--;

      let newText = replacement.replace(CARRIAGE_RETURN, "");
      if (reindent) {
        const lineStart = start && text.lastIndexOf("\n", start - 1) + 1;
        if (text.slice(lineStart, start).trim() === "") start = lineStart;
        newText = withIndentation(newText, old, text.slice(start, end), text);
      }
      line ||= lineAt(text, start);
      result += text.slice(copied, start) + withLineEnds(newText, text, start);
      copied = end;
    }
    return { text: result + text.slice(copied), line, count: starts.length };
  }
  return { problem: `old_text is not in the file.${describeNearestLines(text, old)}` };
}

/** Converts text to the line endings that the file uses at the position `at`. */
export function withLineEnds(newText: string, file: string, at = 0): string {
  const next = file.indexOf("\n", at);
  const isCrlf = file[(next < 0 ? file.lastIndexOf("\n") : next) - 1] === "\r";
  return isCrlf ? newText.replace(/\r?\n/g, "\r\n") : newText;
}

// Replaces each character with exactly one other, so that positions stay the same.
const toAsciiPunctuation = (text: string) =>
  text
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/[\u00a0\u2002-\u200a\u202f\u3000]/g, " ");

/** Without `all`, overlapping matches count too, because they make the place ambiguous. */
function findOccurrences(text: string, needle: string, all: boolean): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + (all ? needle.length : 1))) {
    if (starts.push(at) === MAX_PLACES_SHOWN && !all) break;
  }
  return starts;
}

/** Maps an index in the text without its `ignore` matches to one in the whole text. Indexes must come in order. */
function createIndexMap(text: string, ignore: RegExp): (index: number) => number {
  const matches = text.matchAll(ignore);
  let next = matches.next().value;
  let skipped = 0;
  return (index) => {
    for (; next && next.index <= index + skipped; next = matches.next().value) skipped += next[0].length;
    return index + skipped;
  };
}

const getIndent = (line: string) => /^[ \t]*/.exec(line)?.[0] ?? "";

/** One level of indentation in this text: a tab, or the commonest step from a line to the next. */
function detectIndentUnit(text: string): string | undefined {
  const indents = text
    .split("\n")
    .filter((line) => line.trim())
    .map(getIndent);
  const steps = indents.flatMap((indent, index) => indent.slice(indents[index - 1]?.length ?? 0) || []).slice(0, 200);
  const frequency = (step: string) => steps.filter((other) => other === step).length;
  return [...new Set(steps)].sort((a, b) => frequency(b) - frequency(a) || a.length - b.length)[0];
}

/** Converts the model's indentation to the file's, by comparing the lines of `old` with the lines that they matched. */
function withIndentation(newText: string, old: string, matched: string, file: string): string {
  const [oldLines, matchedLines] = [old.split("\n"), matched.split("\n")];
  const pairs = oldLines.flatMap((line, index) =>
    line.trim() ? [[getIndent(line), getIndent(matchedLines[index] ?? "")] as const] : [],
  );
  const [first = ["", ""] as const] = pairs;
  // Later lines take precedence, because models often leave out the first line's indentation.
  const known = new Map(pairs);
  const fileUnit = detectIndentUnit(file);
  const newUnit = detectIndentUnit(newText.replace(new RegExp(`^${first[0]}`, "gm"), "")) ?? fileUnit ?? "  ";

  const translate = (indent: string) => {
    const widthDifference = ([from]: readonly [string, string]) => Math.abs(from.length - indent.length);
    const [[from, to] = first] = [...known].sort((a, b) => widthDifference(a) - widthDifference(b));
    const levels = Math.round((indent.length - from.length) / newUnit.length);
    const unit = fileUnit ?? newUnit;
    return levels >= 0 ? to + unit.repeat(levels) : to.slice(0, levels * unit.length);
  };
  const lines = newText.split("\n").map((line, index) => {
    const indent = getIndent(line);
    if (!line.trim()) return "";
    return (index === 0 && indent === first[0] ? first[1] : translate(indent)) + line.slice(indent.length);
  });
  return lines.join("\n");
}

function describeNearestLines(text: string, old: string): string {
  const wanted = old.split("\n").map((line) => line.trim().slice(0, 200));
  const longest = wanted.reduce((a, b) => (b.length > a.length ? b : a));
  const lines = text.split(/\r?\n/).slice(0, 20_000);

  const scores = lines.map((line) => distance(line.trim().slice(0, 200), longest));
  const best = scores.indexOf(scores.reduce((a, b) => Math.min(a, b)));
  const from = Math.max(0, best - wanted.indexOf(longest) - 1);
  const shown = lines.slice(from, from + Math.min(wanted.length, 20) + 2).map((line) => truncateEnd(line, 300));
  return ` The nearest text starts at line ${from + 1}:\n${shown.join("\n")}`;
}
