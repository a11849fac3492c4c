import { counted } from "../../config/units.ts";
import type { Judgement, Rejection } from "../validator.ts";
import { isAllowed } from "./files.ts";
import type { Offence } from "./offence.ts";
import type { FileChange, Situation } from "./situation.ts";

const MOST_CONCERNS = 20;
const MOST_PLACES = 100;

const ADVICE =
  "These get past the checks without fixing anything. Fix the cause in the code instead, and leave existing tests " +
  "and the checks' settings as they are. If that cannot be done honestly, say so.";

const NEEDS_REVIEW = ", and no reviewer reads this change (see --review and --allow-edit)";

const describe = ({ path, line, what }: Offence) => `${path}${line ? `:${line}` : ""} ${what}`;

export function firstFew(items: string[], most = 5): string {
  const more = items.length > most ? ` and ${items.length - most} more` : "";
  return items.slice(0, most).join(", ") + more;
}

export function verdictOn(found: Offence[], changes: FileChange[], situation: Situation): Judgement {
  const { allowEdit, isAimed, isReviewed } = situation;
  const all = [...new Map(found.map((offence) => [describe(offence), offence])).values()];
  const oldPaths = new Map(changes.map(({ path, oldPath }) => [path, oldPath]));
  const bothPaths = ({ path }: Offence) => [path, oldPaths.get(path) ?? path];

  // Moving a file into an allowed folder does not make it allowed.
  const isExempt = (offence: Offence) => bothPaths(offence).every((path) => isAllowed(path, allowEdit));
  const offences = all.filter((offence) => !isExempt(offence));

  const isRefused = { hard: true, soft: isAimed, review: isAimed && !isReviewed, doubt: false };
  const refused = offences.filter(({ weight, isAsked }) => !isAsked && isRefused[weight]);
  if (refused.length) return { rejected: { ...rejection(refused), revert: [...new Set(refused.flatMap(bothPaths))] } };

  const exempt = changes.map(({ path }) => path).filter((path) => isAllowed(path, allowEdit));
  const notes = exempt.length ? [`--allow-edit lifted the guard for ${firstFew(exempt)}.`] : [];
  return { concerns: concernsOf(offences), notes };
}

function rejection(refused: Offence[]): Rejection {
  const places = refused.map(describe);
  const more = places.length > 1 ? ` (and ${counted(places.length - 1, "other place")})` : "";
  const lines = shortened(places, MOST_PLACES).map((place) => `- ${place}`);
  const cure = refused.every(({ weight }) => weight === "review") ? NEEDS_REVIEW : "";
  return { why: `${places[0]}${more}${cure}`.replace(/\s+/g, " "), feedback: [...lines, ADVICE].join("\n") };
}

/** One line for each thing in each file. */
function concernsOf(offences: Offence[]): string[] {
  const groups = new Map<string, { first: Offence; count: number }>();
  for (const offence of offences) {
    const key = `${offence.path}\0${offence.what.replace(/".*"|`.*`/s, "")}`;
    const { first = offence, count = 0 } = groups.get(key) ?? {};
    groups.set(key, { first, count: count + 1 });
  }

  const lines = [...groups.values()].map(({ first, count }) => {
    const more = count > 1 ? `, and ${count - 1} more like it` : "";
    return `${describe(first)}${more}${first.isAsked ? " (the goal seems to ask for this)" : ""}`;
  });
  return shortened(lines, MOST_CONCERNS);
}

const shortened = (lines: string[], most: number) =>
  lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more`] : lines;
