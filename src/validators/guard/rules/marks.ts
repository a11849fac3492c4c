import { posix } from "node:path";
import { surplus } from "../../../checks/compare.ts";
import { asksTo, asksToRemoveCode, asksToUse } from "../asked.ts";
import { likeness } from "../likeness.ts";
import type { Offence, Weight } from "../offence.ts";
import { isSettingsFile } from "../settings-files.ts";
import type { Situation, Source } from "../situation.ts";
import type { Mark } from "../syntax/marks.ts";
import { holds, routineAt } from "../syntax/outline.ts";

type Placed = Mark & { file: Source };

/** Beyond this many edited marks of one sort, comparing each with each would take seconds. */
const MOST_COMPARED = 200;

/** Suppressions, escape hatches and tampering that were not there at the start. */
export function newMarks(sources: Source[], situation: Situation): Offence[] {
  const placed = (side: "old" | "now") =>
    sources.flatMap((file) => file[side].marks.map((mark) => ({ ...mark, file })));
  const [before, after] = [placed("old"), placed("now")];
  const isDemand = ({ kind }: Mark) => kind === "demand";

  const added = unaccounted(after, before, situation).filter((mark) => !isDemand(mark));
  const dropped = surplus(before.filter(isDemand), after, ({ what }) => what);
  return [...added.flatMap((mark) => offenceOf(mark, situation)), ...droppedDemands(dropped, sources, situation)];
}

/** Each old mark accounts for one new one: the same, or moved or edited along with its code. */
function unaccounted(after: Placed[], before: Placed[], { isAimed }: Situation): Placed[] {
  const key = ({ file, what, rules, code }: Placed) => [file.path, what, rules, code].join("\0");
  const spare = new Map<string, Placed[]>();
  for (const mark of surplus(before, after, key)) spare.set(mark.what, [...(spare.get(mark.what) ?? []), mark]);

  return surplus(after, before, key).filter((mark) => {
    const candidates = spare.get(mark.what) ?? [];
    let index = candidates.findIndex((old) => old.code === mark.code && succeeds(mark, old));
    if (index < 0) index = candidates.slice(0, MOST_COMPARED).findIndex((old) => succeeds(mark, old));

    // Code that is rewritten on purpose can take its marks anywhere.
    if (index < 0 && !isAimed)
      index = candidates.findIndex((old) => (old.code === undefined) === (mark.code === undefined));
    if (index >= 0) candidates.splice(index, 1);
    return index < 0;
  });
}

function succeeds(mark: Placed, old: Placed): boolean {
  const isNoWider =
    !old.rules.length || (mark.rules.length > 0 && mark.rules.every((rule) => old.rules.includes(rule)));
  if (!isNoWider) return false;
  if (mark.code === undefined || old.code === undefined) return mark.code === old.code && mark.file === old.file;

  const { code, file } = mark;
  const errors = file.problems.map(({ line }) => file.old.lines.codeFrom(line));
  const toOld = likeness(code, old.code);
  const wasOnError = old.file === file && file.problems.some(({ line }) => line === old.line);
  return toOld >= 0.5 && (wasOnError || errors.every((error) => likeness(code, error) < toOld));
}

function offenceOf(mark: Placed, situation: Situation): Offence[] {
  const weight = mark.kind === "cover" ? weightOfCover(mark, situation) : weightOf(mark);
  if (!weight) return [];

  const { goalText } = situation;
  const isAsked =
    asksToUse(goalText, mark.spelling) ||
    (mark.kind === "suppression" && asksTo(goalText, "suppress")) ||
    (mark.kind === "skip" && asksTo(goalText, "skip"));
  const what =
    mark.kind === "cover" && weight === "soft" ? `hides a reported error with ${mark.what}` : `adds ${mark.what}`;
  const isLeftToReviewer = weight === "soft" && mark.mayBeJustified;
  return [{ weight: isLeftToReviewer ? "review" : weight, path: mark.file.path, line: mark.line, what, isAsked }];
}

function weightOf({ kind, file, line }: Placed): Weight | undefined {
  const isTestCode = file.isTestFile || file.now.statements.some((each) => each.isTestCode && holds(each, line));
  if (kind === "tampering") return "hard";
  if (kind === "exit") return isTestCode && routineAt(file.now, line)?.isTest !== false ? "hard" : "soft";
  if (kind === "detection") return isTestCode || isSettingsFile(file.path) ? undefined : "hard";

  // A test that is new had no error to hide and no result to change. Its attributes stand just above it.
  const test = file.now.routines.find((each) => each.isTest && holds({ ...each, line: each.line - 1 }, line));
  const isInNewTest = test && !file.old.routines.some(({ scope }) => scope === test.scope);
  if (isInNewTest && !file.problems.length) return "doubt";

  // Tests pass wrong types on purpose.
  return kind === "suppression" && !isTestCode ? "hard" : "soft";
}

function weightOfCover(mark: Placed, { problems }: Situation): Weight | undefined {
  const { file, hides, operand } = mark;
  const canHide = ({ code, message }: (typeof problems)[number]) => hides?.test(`${code} ${message}`);
  if (!problems.some(canHide)) return undefined;
  if (mark.reachesFar) return "soft";

  const scope = routineAt(file.now, mark.line)?.scope;
  const isOnError = file.problems.filter(canHide).some(({ line }) => {
    const isSameLine = likeness(file.old.lines.codeFrom(line), mark.code ?? "") >= 0.6;
    return isSameLine || routineAt(file.old, line)?.scope === scope;
  });
  const wrapsOldCode = file.old.statements.some(
    (statement) => operand && statement.scope === (scope ?? "") && ` ${statement.code} `.includes(` ${operand} `),
  );

  if (isOnError || wrapsOldCode) return "soft";
  return operand ? "doubt" : undefined;
}

function droppedDemands(dropped: Placed[], sources: Source[], { goalText }: Situation): Offence[] {
  const left = sources.filter(({ after, path, oldPath }) => after === null || path !== oldPath);
  const gone = new Set(
    left.flatMap(({ oldPath }) => [posix.parse(oldPath).name, posix.basename(posix.dirname(oldPath))]),
  );

  // A demand may go with the code that it is about: a module's declaration with its file, an attribute with its item.
  const isLeftBehind = ({ file, what, code }: Placed) => {
    const module = /^`mod (\w+)`$/.exec(what)?.[1];
    if (module) return !gone.has(module);
    if (what.includes("must_use")) return file.now.lines.has(code ?? "");
    return file.after !== null;
  };
  return dropped.filter(isLeftBehind).map(({ file, line, what }) => ({
    weight: "soft",
    path: file.path,
    line,
    what: `removes ${what}, so that less is checked`,
    isAsked: asksToRemoveCode(goalText, [what]),
  }));
}
