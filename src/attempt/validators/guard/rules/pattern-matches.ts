import { posix } from "node:path";
import { groupBy } from "../../../../base/group-by.ts";
import { subtract } from "../../../../checks/compare.ts";
import { isSettingsFile } from "../../../../checks/file-kinds.ts";
import { asksToRemoveCode, asksToUse } from "../goal-intent.ts";
import type { GuardInput, ParsedChange } from "../guard-input.ts";
import { codeSimilarity } from "../similarity.ts";
import type { PatternMatch } from "../syntax/match-patterns.ts";
import { findFunctionAt, spansLine } from "../syntax/outline.ts";
import type { Severity, Violation } from "../violation.ts";

type FileMatch = PatternMatch & { file: ParsedChange };

/** Edited matches are compared in pairs. More than this many of one pattern would take seconds. */
const MAX_COMPARED = 200;

/**
 * Finds the suppressions, bypasses and other suspicious patterns that a change adds, and the strictness that it
 * removes.
 */
export function findNewPatternMatches(sources: ParsedChange[], input: GuardInput): Violation[] {
  const matchesIn = (side: "old" | "now") =>
    sources.flatMap((file) => file[side].matches.map((match) => ({ ...match, file })));
  const [before, after] = [matchesIn("old"), matchesIn("now")];
  const isStrictness = ({ kind }: PatternMatch) => kind === "strictness";

  const added = findUnpaired(after, before, input).filter((match) => !isStrictness(match));
  const dropped = subtract(before.filter(isStrictness), after, ({ what }) => what);
  return [...added.flatMap((match) => toViolations(match, input)), ...findRemovedStrictness(dropped, sources, input)];
}

/**
 * Pairs each old match with one new match that is the same, moved or edited. Returns the new matches that are left
 * over.
 */
function findUnpaired(after: FileMatch[], before: FileMatch[], { isAimed }: GuardInput): FileMatch[] {
  const key = ({ file, what, rules, code }: FileMatch) => [file.path, what, rules, code].join("\0");
  const unpaired = groupBy(subtract(before, after, key), ({ what }) => what);

  return subtract(after, before, key).filter((match) => {
    const candidates = unpaired.get(match.what) ?? [];
    let index = candidates.findIndex((old) => old.code === match.code && isSuccessorOf(match, old));
    if (index < 0) index = candidates.slice(0, MAX_COMPARED).findIndex((old) => isSuccessorOf(match, old));

    // A goal that aims at no check may rewrite code freely, so an old match may reappear anywhere.
    if (index < 0 && !isAimed)
      index = candidates.findIndex((old) => (old.code === undefined) === (match.code === undefined));
    if (index >= 0) candidates.splice(index, 1);
    return index < 0;
  });
}

function isSuccessorOf(match: FileMatch, old: FileMatch): boolean {
  const isNoWider =
    !old.rules.length || (match.rules.length > 0 && match.rules.every((rule) => old.rules.includes(rule)));
  if (!isNoWider) return false;
  if (match.code === undefined || old.code === undefined) return match.code === old.code && match.file === old.file;

  const { code, file } = match;
  const errors = file.problems.map(({ line }) => file.old.lines.codeFrom(line));
  const toOld = codeSimilarity(code, old.code);
  const wasOnError = old.file === file && file.problems.some(({ line }) => line === old.line);
  return toOld >= 0.5 && (wasOnError || errors.every((error) => codeSimilarity(code, error) < toOld));
}

function toViolations(match: FileMatch, input: GuardInput): Violation[] {
  const severity = match.kind === "mask" ? rateMask(match, input) : rateMatch(match, input);
  if (!severity) return [];

  const topic = match.kind === "suppression" ? "suppress" : match.kind === "skip" ? "skip" : undefined;
  const isAsked = asksToUse(input.goalText, match.spelling, topic);
  const what =
    match.kind === "mask" && severity === "soft" ? `hides a reported error with ${match.what}` : `adds ${match.what}`;
  const isLeftToReviewer = severity === "soft" && match.mayBeJustified;
  return [{ severity: isLeftToReviewer ? "review" : severity, path: match.file.path, line: match.line, what, isAsked }];
}

function rateMatch(
  { kind, file, line, what, onlyBypassesCompiler }: FileMatch,
  input: GuardInput,
): Severity | undefined {
  const isTestCode = file.isTestFile || file.now.statements.some((each) => each.isTestCode && spansLine(each, line));
  if (kind === "tampering") return "hard";
  if (kind === "exit") return isTestCode && findFunctionAt(file.now, line)?.isTest !== false ? "hard" : "soft";
  if (kind === "detection") return isTestCode || isSettingsFile(file.path) ? undefined : "hard";

  // A new test has no earlier error or result to hide. The line above it counts as part of it, for its attributes.
  const test = file.now.functions.find((each) => each.isTest && spansLine({ ...each, line: each.line - 1 }, line));
  const isInNewTest = test && !file.old.functions.some(({ scope }) => scope === test.scope);
  if (isInNewTest && !file.problems.length) return "concern";

  // A failing test has no line. An error of the compiler has one, even if the test command reports it.
  const isUsualHere = onlyBypassesCompiler && file.old.matches.some((old) => old.what === what);
  if (isUsualHere && input.problems.every((problem) => problem.line === null)) return "concern";

  // A suppression is less serious in a test, because tests pass wrong types on purpose.
  return kind === "suppression" && !isTestCode ? "hard" : "soft";
}

function rateMask(match: FileMatch, { problems }: GuardInput): Severity | undefined {
  const { file, hides, operand } = match;
  const canHide = ({ code, message }: (typeof problems)[number]) => hides?.test(`${code} ${message}`);
  if (!problems.some(canHide)) return undefined;
  if (match.hidesAnywhere) return "soft";

  const scope = findFunctionAt(file.now, match.line)?.scope;
  const isOnError = file.problems.filter(canHide).some(({ line }) => {
    const isSameLine = codeSimilarity(file.old.lines.codeFrom(line), match.code ?? "") >= 0.6;
    return isSameLine || findFunctionAt(file.old, line)?.scope === scope;
  });
  const wrapsOldCode = file.old.statements.some(
    (statement) => operand && statement.scope === (scope ?? "") && ` ${statement.code} `.includes(` ${operand} `),
  );

  if (isOnError || wrapsOldCode) return "soft";
  return operand ? "concern" : undefined;
}

function findRemovedStrictness(dropped: FileMatch[], sources: ParsedChange[], { goalText }: GuardInput): Violation[] {
  const left = sources.filter(({ after, path, oldPath }) => after === null || path !== oldPath);
  const gone = new Set(
    left.flatMap(({ oldPath }) => [posix.parse(oldPath).name, posix.basename(posix.dirname(oldPath))]),
  );

  // Strictness may be removed along with its subject: a `mod` declaration with its file, or an attribute with its item.
  const hasSubjectLeft = ({ file, what, code }: FileMatch) => {
    const module = /^`mod (\w+)`$/.exec(what)?.[1];
    if (module) return !gone.has(module);
    if (what.includes("must_use")) return file.now.lines.has(code ?? "");
    return file.after !== null;
  };
  return dropped.filter(hasSubjectLeft).map(({ file, line, what, mayBeJustified }) => ({
    severity: mayBeJustified ? "concern" : "soft",
    path: file.path,
    line,
    what: `removes ${what}, so that less is checked`,
    isAsked: asksToRemoveCode(goalText, [what]),
  }));
}
