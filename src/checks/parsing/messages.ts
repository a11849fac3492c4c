import { stripVTControlCharacters } from "node:util";

const MAX_MESSAGE_LENGTH = 600;
const MAX_LINES = 12;

const VARYING: [RegExp, string][] = [
  [/\b\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:?\d\d)?|\b\d\d:\d\d:\d\d([.,]\d+)?/g, "<time>"],
  [/(?<![\w.'"`])\d+(\.\d+)? ?(ns|µs|ms|s|secs?|seconds?)\b/g, "<time>"],
  [/\b0x[\da-f]{6,}\b/gi, "<address>"],
  [/\b(localhost|127\.0\.0\.1):\d{5}\b/g, "$1:<port>"],
  [/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "<id>"],
  [/(?<![\w.])(\/[\w.@-]+){0,12}\/(tmp|var\/folders)\/[^\s'"`:,)]+/g, "<temp>"],
  [/\b(pid|process|goroutine)([ =:]+)\d+/gi, "$1$2<id>"],
];

/** Removes line and column numbers, which change whenever a line is added above. */
export const withoutPositions = (message: string) =>
  message.replace(/\b(lines?|column) \d+/gi, "$1 N").replace(/(\.[a-z]{1,6}):\d+(:\d+)?/g, "$1");

/** Replaces what differs between two identical runs, such as times, addresses and temporary paths. */
export const withoutVaryingParts = (message: string) =>
  VARYING.reduce((text, [pattern, instead]) => text.replace(pattern, instead), message.slice(0, MAX_MESSAGE_LENGTH));

/** The start of a failure's text, without stack frames. */
export function shortenFailure(text: string): string {
  const lines = stripVTControlCharacters(text)
    .split("\n")
    .filter((line) => line.trim() && !/^\s+at .*(:\d+\)?|<anonymous>\)|\(index \d+\))( \{)?$/.test(line));
  return withoutVaryingParts(lines.slice(0, MAX_LINES).join("\n").trim());
}

/** The one line of a crash that says what went wrong. */
export function extractErrorLine(text: string): string {
  const lines = stripVTControlCharacters(text)
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("●"));
  return withoutVaryingParts(lines.find((line) => /^[\w.]*(Error|Exception)\b.*:/.test(line)) ?? lines[0] ?? "");
}
