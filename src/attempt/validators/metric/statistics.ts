// Decides whether one version measures lower than another, from as few runs as the noise allows.
//
// A change with no effect can be accepted in two ways. Three runs of each version can agree exactly by chance, which
// happens at most 1 time in 64. Or a rank-sum test can pass at one of its four stages, each with a chance under 0.5%.
// Together that is below 3.6%.

const EXACT_RUNS = 3;
const SIGNIFICANT_Z = 2.6;
/** After `runs` of each version, the comparison ends as no gain unless z is above `promisingZ`. */
const STAGES = [
  { runs: 5, promisingZ: 0 },
  { runs: 10, promisingZ: 0.5 },
  { runs: 20, promisingZ: 1.2 },
  { runs: 40, promisingZ: SIGNIFICANT_Z },
];

/** Returns whether `after` is lower than `before`, or undefined if more runs are needed. Both have the same length. */
export function isLower(before: number[], after: number[]): boolean | undefined {
  if (before.length === EXACT_RUNS && isExact(before) && isExact(after)) return median(after) < median(before);

  const stage = STAGES.find(({ runs }) => runs === before.length);
  if (!stage) return undefined;

  const z = rankSumZ(before, after);
  if (z >= SIGNIFICANT_Z) return true;
  return z > stage.promisingZ ? undefined : false;
}

export const isExact = (values: number[]) => new Set(values).size === 1;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (Number(sorted[Math.floor(middle)]) + Number(sorted[Math.ceil(middle)])) / 2;
}

/** The Mann-Whitney statistic as a standard score, corrected for ties. It is positive if `after` tends to be lower. */
function rankSumZ(before: number[], after: number[]): number {
  const all = [...before, ...after];
  const centredRank = (value: number) => all.reduce((sum, other) => sum + Math.sign(value - other) / 2, 0);
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

  const spread = sum(all.map((value) => centredRank(value) ** 2));
  const variance = (spread * before.length * after.length) / (all.length * (all.length - 1));
  return variance ? sum(before.map(centredRank)) / Math.sqrt(variance) : 0;
}
