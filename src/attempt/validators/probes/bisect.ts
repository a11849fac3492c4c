import { groupBy } from "../../../base/group-by.ts";
import type { Hunk } from "./hunks.ts";

/** Halving costs more runs than trying each hunk, if there are this few. */
const MAX_TRIED_SINGLY = 6;

/**
 * What happened without some hunks. `broken`: the code did not build or load, so nothing was learned about its
 * behaviour. `unknown`: there was no time to find out.
 */
export type Effect = "same" | "different" | "broken" | "unknown";

interface Bisection {
  /** These hunks can all be taken out together without any effect. */
  removable: Hunk[];
  /** Nothing is known about these. */
  untried: Hunk[];
}

/** Finds the hunks that can be taken out, by trying ever smaller groups. */
export async function findRemovable(hunks: Hunk[], tryWithout: (hunks: Hunk[]) => Promise<Effect>): Promise<Bisection> {
  const removable: Hunk[] = [];
  const untried: Hunk[] = [];
  const broken: Hunk[] = [];

  async function visit(group: Hunk[]): Promise<void> {
    const effect = await tryWithout([...removable, ...group]);
    if (effect === "same") removable.push(...group);
    else if (effect === "unknown") untried.push(...group);
    else if (group.length > 1) for (const part of split(group)) await visit(part);
    else if (effect === "broken") broken.push(...group);
  }
  if (hunks.length) await visit(hunks);

  // An import and its use may each break the build alone, although the pair has no effect.
  const groups = groupByFile(broken);
  for (const group of groups.length > 1 ? [broken, ...groups] : groups) {
    const rest = group.filter((hunk) => !removable.includes(hunk));
    if (rest.length && (await tryWithout([...removable, ...rest])) === "same") removable.push(...rest);
  }
  return { removable: hunks.filter((hunk) => removable.includes(hunk)), untried };
}

const groupByFile = (hunks: Hunk[]) => [...groupBy(hunks, ({ file }) => file).values()];

/** Splits between files first. Within a file the later hunks come first, because they use what earlier ones declare. */
function split(group: Hunk[]): Hunk[][] {
  const files = groupByFile(group);
  const units = files.length > 1 ? files : group.toSorted((a, b) => b.line - a.line).map((hunk) => [hunk]);
  if (units.length <= MAX_TRIED_SINGLY) return units;

  const half = Math.ceil(units.length / 2);
  return [units.slice(0, half).flat(), units.slice(half).flat()];
}
