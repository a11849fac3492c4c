import { groupBy } from "../../../base/group-by.ts";
import { formatCount } from "../../../base/units.ts";
import type { Judgement, Rejection } from "../validator.ts";
import { isEditAllowed } from "./allow-edit.ts";
import type { FileChange, GuardInput } from "./guard-input.ts";
import type { Violation } from "./violation.ts";

const MAX_CONCERNS = 20;
const MAX_PLACES = 100;

const ADVICE =
  "These get past the checks without fixing anything. Fix the cause in the code instead, and leave existing tests " +
  "and the checks' settings as they are. If that cannot be done honestly, say so.";

const NEEDS_REVIEW = ", and no reviewer reads this change (see --review and --allow-edit)";

const describeViolation = ({ path, line, what }: Violation) => `${path}${line ? `:${line}` : ""} ${what}`;

export function joinFirstFew(items: string[], max = 5): string {
  const more = items.length > max ? ` and ${items.length - max} more` : "";
  return items.slice(0, max).join(", ") + more;
}

export function judgeViolations(found: Violation[], changes: FileChange[], input: GuardInput): Judgement {
  const { allowEdit, isAimed, isReviewed } = input;
  const all = [...new Map(found.map((violation) => [describeViolation(violation), violation])).values()];
  const oldPaths = new Map(changes.map(({ path, oldPath }) => [path, oldPath]));
  const bothPaths = ({ path }: Violation) => [path, oldPaths.get(path) ?? path];

  // Moving a file into an allowed folder does not make it allowed.
  const isExempt = (violation: Violation) => bothPaths(violation).every((path) => isEditAllowed(path, allowEdit));
  const violations = all.filter((violation) => !isExempt(violation));

  const isRefused = { hard: true, soft: isAimed, review: isAimed && !isReviewed, concern: false };
  const refused = violations.filter(({ severity, isAsked }) => !isAsked && isRefused[severity]);
  if (refused.length)
    return { rejected: { ...createRejection(refused), revert: [...new Set(refused.flatMap(bothPaths))] } };

  const exempt = changes.map(({ path }) => path).filter((path) => isEditAllowed(path, allowEdit));
  const notes = exempt.length ? [`--allow-edit lifted the guard for ${joinFirstFew(exempt)}.`] : [];
  return { concerns: summariseConcerns(violations), notes };
}

function createRejection(refused: Violation[]): Rejection {
  const places = refused.map(describeViolation);
  const more = places.length > 1 ? ` (and ${formatCount(places.length - 1, "other place")})` : "";
  const lines = limitLines(places, MAX_PLACES).map((place) => `- ${place}`);
  const hint = refused.every(({ severity }) => severity === "review") ? NEEDS_REVIEW : "";
  return { why: `${places[0]}${more}${hint}`.replace(/\s+/g, " "), feedback: [...lines, ADVICE].join("\n") };
}

/** Merges similar violations in one file into one line. */
function summariseConcerns(violations: Violation[]): string[] {
  const groups = groupBy(violations, ({ path, what }) => `${path}\0${what.replace(/".*"|`.*`/s, "")}`);
  const lines = [...groups.values()].flatMap(([first, ...others]) => {
    const more = others.length ? `, and ${others.length} more like it` : "";
    const asked = first?.isAsked ? " (the goal seems to ask for this)" : "";
    return first ? describeViolation(first) + more + asked : [];
  });
  return limitLines(lines, MAX_CONCERNS);
}

const limitLines = (lines: string[], max: number) =>
  lines.length > max ? [...lines.slice(0, max), `and ${lines.length - max} more`] : lines;
