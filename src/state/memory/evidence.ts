// A sequential test of whether a learning helps. A pair is one case run with and without the learning. If the learning
// is useless, each pair that is not a tie is a fair coin toss, and the chance that the e-value ever reaches T is at
// most 1/T (Ville's inequality). So the result may be checked after every pair.

export interface PairScore {
  wins: number;
  losses: number;
}

/** The win rates, among pairs that are not ties, that a helpful learning might have. The e-value averages over them. */
const WIN_RATES = [0.6, 0.7, 0.8, 0.9, 0.95];

export const BASE_THRESHOLD = 20;

/** The evidence that a learning helps. It uses logarithms, since a long record would multiply infinity by zero. */
export function eValue({ wins, losses }: PairScore): number {
  const bets = WIN_RATES.map((share) => Math.exp(wins * Math.log(2 * share) + losses * Math.log(2 - 2 * share)));
  return bets.reduce((sum, bet) => sum + bet) / bets.length;
}

export const harmEValue = ({ wins, losses }: PairScore) => eValue({ wins: losses, losses: wins });

/** Testing many learnings makes a lucky one likelier, so the nth gets a false positive rate of at most 5% / n. */
export const promotionThreshold = (nth: number) => BASE_THRESHOLD * nth;

export function judgeScore(score: PairScore, threshold: number): "helps" | "harms" | undefined {
  if (eValue(score) >= threshold) return "helps";
  return harmEValue(score) >= BASE_THRESHOLD ? "harms" : undefined;
}

/** How many more wins in a row would show that the learning helps. */
export function winsNeeded({ wins, losses }: PairScore, threshold: number): number {
  let more = 0;
  while (eValue({ wins: wins + more, losses }) < threshold) more++;
  return more;
}

export const lossesNeeded = ({ wins, losses }: PairScore) => winsNeeded({ wins: losses, losses: wins }, BASE_THRESHOLD);
