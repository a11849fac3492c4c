// Were a learning of no use, each pair that is no tie would be a fair coin, and the chance that its e-value ever
// reaches T would be at most 1/T (Ville's inequality). That is why it may be looked at after every pair.

export interface PairScore {
  wins: number;
  losses: number;
}

/** The shares of the decisive pairs that a helpful learning might win. */
const WIN_RATES = [0.6, 0.7, 0.8, 0.9, 0.95];

export const BASE_THRESHOLD = 20;

/** The evidence that it helps. In logarithms, since a long record would give infinity times zero. */
export function eValue({ wins, losses }: PairScore): number {
  const bets = WIN_RATES.map((share) => Math.exp(wins * Math.log(2 * share) + losses * Math.log(2 - 2 * share)));
  return bets.reduce((sum, bet) => sum + bet) / bets.length;
}

export const harmEValue = ({ wins, losses }: PairScore) => eValue({ wins: losses, losses: wins });

/** The more learnings are tried, the likelier that one is lucky, so the nth has a chance of 5% / n at most. */
export const promotionThreshold = (nth: number) => BASE_THRESHOLD * nth;

export function judgeScore(score: PairScore, threshold: number): "helps" | "harms" | undefined {
  if (eValue(score) >= threshold) return "helps";
  return harmEValue(score) >= BASE_THRESHOLD ? "harms" : undefined;
}

/** How many more wins in a row would show that it helps. */
export function winsNeeded({ wins, losses }: PairScore, threshold: number): number {
  let more = 0;
  while (eValue({ wins: wins + more, losses }) < threshold) more++;
  return more;
}

export const lossesNeeded = ({ wins, losses }: PairScore) => winsNeeded({ wins: losses, losses: wins }, BASE_THRESHOLD);
