export interface ConfidenceInterval {
  low: number;
  high: number;
}

export interface RateSample {
  successes: number;
  total: number;
}

const Z_95 = 1.959963984540054;

/** Wilson's 95% interval for a rate. With no trials, the rate could be anything. */
export function wilsonInterval(successes: number, total: number): ConfidenceInterval {
  if (total === 0) return { low: 0, high: 1 };

  const square = Z_95 ** 2;
  const centre = (successes + square / 2) / (total + square);
  const margin = (Z_95 * Math.sqrt((successes * (total - successes)) / total + square / 4)) / (total + square);
  // The ends are set exactly, since floating-point rounding would miss 0 and 1.
  return { low: successes === 0 ? 0 : centre - margin, high: successes === total ? 1 : centre + margin };
}

/** The difference between two independent rates, with Newcombe's 95% interval. */
export function differenceOfRates(first: RateSample, second: RateSample): ConfidenceInterval & { difference: number } {
  const [one, other] = [measureSpread(first), measureSpread(second)];
  const difference = one.rate - other.rate;
  return {
    difference,
    low: difference - Math.hypot(one.below, other.above),
    high: difference + Math.hypot(one.above, other.below),
  };
}

function measureSpread({ successes, total }: RateSample) {
  const rate = successes / total;
  const { low, high } = wilsonInterval(successes, total);
  return { rate, below: rate - low, above: high - rate };
}
