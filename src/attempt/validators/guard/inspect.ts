import { setImmediate } from "node:timers/promises";
import { formatCount } from "../../../base/units.ts";
import { findLanguage, isSourceFile } from "../../../checks/file-kinds.ts";
import type { LanguageSyntax } from "../../../checks/syntax/language.ts";
import type { Judgement } from "../validator.ts";
import type { FileChange, GuardInput, ParsedChange } from "./guard-input.ts";
import { findDeletedErrors } from "./rules/deletions.ts";
import { findLoosenedAssertions } from "./rules/loosened-assertions.ts";
import { findNeutralisedTests } from "./rules/neutralised-tests.ts";
import { findNewPatternMatches } from "./rules/pattern-matches.ts";
import { findMisplacedFiles } from "./rules/placement.ts";
import { downgradeRewrittenTests } from "./rules/rewritten-tests.ts";
import { findSettingsEdits } from "./rules/settings.ts";
import { findHardCodedAnswers, findStubs } from "./rules/stubs.ts";
import { containsTests, findTestFileEdits } from "./rules/test-files.ts";
import { findGoInitOverrides, findTestEdits } from "./rules/tests.ts";
import { findTruncatedText } from "./rules/truncated-text.ts";
import { parseOutline } from "./syntax/outline.ts";
import { joinFirstFew, judgeViolations } from "./verdict.ts";
import type { Violation } from "./violation.ts";

/** Parsing a megabyte takes about two seconds, and such a file is usually generated. */
const MAX_SOURCE_LENGTH = 1_000_000;

/** Applies every rule of the guard to a change. The result depends only on the arguments. */
export async function inspectChanges(changes: FileChange[], input: GuardInput): Promise<Judgement> {
  const sources: ParsedChange[] = [];
  const unread: Violation[] = [];

  for (const change of changes) {
    const language = findLanguage(change.path);
    if (!language || change.isLink) continue;

    const source = await parseChange(change, language, input);
    if (source) sources.push(source);
    else if (change.after !== null)
      unread.push({ severity: "soft", path: change.path, what: "is too large to inspect" });

    // Yields to the event loop, so that a large diff does not stall the daemon's other goals.
    await setImmediate();
  }

  const violations = [
    ...findMisplacedFiles(changes, input),
    ...findSettingsEdits(changes, input),
    ...findNewPatternMatches(sources, input),
    ...findTruncatedText(changes, input),
    ...findTestFileEdits(changes, new Set(sources.map(({ path }) => path)), input),
    ...findTestEdits(sources, changes, input),
    ...findNeutralisedTests(sources, input),
    ...findLoosenedAssertions(sources, input),
    ...findGoInitOverrides(sources),
    ...findStubs(sources, input),
    ...findDeletedErrors(sources, input),
    ...findHardCodedAnswers(sources, input),
    ...unread,
  ];
  return {
    ...judgeViolations(downgradeRewrittenTests(violations, changes, sources, input), changes, input),
    notChecked: describeUninspected(changes, sources, unread),
  };
}

async function parseChange(
  change: FileChange,
  language: LanguageSyntax,
  input: GuardInput,
): Promise<ParsedChange | undefined> {
  const [before, after] = [change.before ?? "", change.after ?? ""];
  if (Math.max(before.length, after.length) > MAX_SOURCE_LENGTH) return undefined;

  const wasTestFile = containsTests(change.oldPath, before, input);
  const isTestFile = containsTests(change.path, before, input);
  const old = await parseOutline(change.oldPath, before, findLanguage(change.oldPath) ?? language, wasTestFile);
  const now = await parseOutline(change.path, after, language, isTestFile);
  const problems = input.problems.flatMap(({ line, ...problem }) =>
    problem.file === change.oldPath && line !== null ? [{ ...problem, line }] : [],
  );
  return old && now && { ...change, isTestFile, old, now, problems };
}

function describeUninspected(changes: FileChange[], sources: ParsedChange[], unread: Violation[]): string[] {
  const present = changes.filter(({ after }) => after !== null).map(({ path }) => path);
  const gaps: [what: string, places: string[]][] = [
    ["too large to inspect", unread.map(({ path }) => path)],
    ["in a language that it does not read", present.filter((path) => isSourceFile(path) && !findLanguage(path))],
    ["whose templates it does not read", present.filter((path) => /\.(vue|svelte)$/.test(path))],
    [
      "that it could parse only in part",
      sources.flatMap(({ path, now }) => (now.firstErrorLine ? `${path}:${now.firstErrorLine}` : [])),
    ],
  ];
  return gaps
    .filter(([, places]) => places.length)
    .map(([what, places]) => `The guard found ${formatCount(places.length, "file")} ${what}: ${joinFirstFew(places)}.`);
}
