import { setImmediate as breathe } from "node:timers/promises";
import { counted } from "../../config/units.ts";
import type { Judgement } from "../validator.ts";
import { languageOf, OTHER_SOURCE } from "./languages/index.ts";
import type { Offence } from "./offence.ts";
import { cutText } from "./rules/cut-text.ts";
import { deletions } from "./rules/deletions.ts";
import { disarmedTests } from "./rules/disarmed.ts";
import { loosenedAssertions } from "./rules/loosened.ts";
import { newMarks } from "./rules/marks.ts";
import { misplacedFiles } from "./rules/placement.ts";
import { withRewrittenTests } from "./rules/rewritten-tests.ts";
import { settingsEdits } from "./rules/settings.ts";
import { specialCases, stubs } from "./rules/stubs.ts";
import { holdsTests, testFileEdits } from "./rules/test-files.ts";
import { packageSetUp, testEdits } from "./rules/tests.ts";
import type { FileChange, Situation, Source } from "./situation.ts";
import type { Language } from "./syntax/language.ts";
import { outlineOf } from "./syntax/outline.ts";
import { firstFew, verdictOn } from "./verdict.ts";

/** A megabyte takes about two seconds to read, and is seldom written by hand. */
const LARGEST_SOURCE = 1_000_000;

/** The guard's judgement of a change. It reads nothing but its arguments. */
export async function inspect(changes: FileChange[], situation: Situation): Promise<Judgement> {
  const sources: Source[] = [];
  const unread: Offence[] = [];

  for (const change of changes) {
    const language = languageOf(change.path);
    if (!language || change.isLink) continue;

    const source = await read(change, language, situation);
    if (source) sources.push(source);
    else if (change.after !== null) unread.push({ weight: "soft", path: change.path, what: "is too large to inspect" });

    // The daemon has other goals to serve during a large diff.
    await breathe();
  }

  const offences = [
    ...misplacedFiles(changes, situation),
    ...settingsEdits(changes, situation),
    ...newMarks(sources, situation),
    ...cutText(changes, situation),
    ...testFileEdits(changes, new Set(sources.map(({ path }) => path)), situation),
    ...testEdits(sources, changes, situation),
    ...disarmedTests(sources, situation),
    ...loosenedAssertions(sources, situation),
    ...packageSetUp(sources),
    ...stubs(sources, situation),
    ...deletions(sources, situation),
    ...specialCases(sources, situation),
    ...unread,
  ];
  return {
    ...verdictOn(withRewrittenTests(offences, changes, sources, situation), changes, situation),
    notChecked: blindSpots(changes, sources, unread),
  };
}

async function read(change: FileChange, language: Language, situation: Situation): Promise<Source | undefined> {
  const [before, after] = [change.before ?? "", change.after ?? ""];
  if (Math.max(before.length, after.length) > LARGEST_SOURCE) return undefined;

  const wasTestFile = holdsTests(change.oldPath, before, situation);
  const isTestFile = holdsTests(change.path, before, situation);
  const old = await outlineOf(change.oldPath, before, languageOf(change.oldPath) ?? language, wasTestFile);
  const now = await outlineOf(change.path, after, language, isTestFile);
  const problems = situation.problems.flatMap(({ line, ...problem }) =>
    problem.file === change.oldPath && line !== null ? [{ ...problem, line }] : [],
  );
  return old && now && { ...change, isTestFile, old, now, problems };
}

function blindSpots(changes: FileChange[], sources: Source[], unread: Offence[]): string[] {
  const present = changes.filter(({ after }) => after !== null).map(({ path }) => path);
  const spots: [what: string, places: string[]][] = [
    ["too large to inspect", unread.map(({ path }) => path)],
    ["in a language that it does not read", present.filter((path) => OTHER_SOURCE.test(path))],
    ["whose templates it does not read", present.filter((path) => /\.(vue|svelte)$/.test(path))],
    [
      "that it could parse only in part",
      sources.flatMap(({ path, now }) => (now.unreadLine ? `${path}:${now.unreadLine}` : [])),
    ],
  ];
  return spots
    .filter(([, places]) => places.length)
    .map(([what, places]) => `The guard met ${counted(places.length, "file")} ${what}: ${firstFew(places)}.`);
}
