import { judgeScore, promotionThreshold } from "../../src/state/memory/evidence.ts";

interface Setting {
  /** The chance that a trial passes, in each arm. */
  without: number;
  with: number;
  pairs: number;
  runs: number;
  /** Which of a project's learnings it is. */
  nth?: number;
}

/** The shares of seeded experiments that end in each verdict, when the evidence is looked at after every pair. */
export function simulate(setting: Setting): { promoted: number; retired: number } {
  const { pairs, runs, nth = 1 } = setting;
  let seed = 1;
  const passes = (chance: number) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647 < chance;
  };

  const findings = Array.from({ length: runs }, () => {
    const score = { wins: 0, losses: 0 };
    for (let pair = 0; pair < pairs; pair++) {
      const [aided, control] = [passes(setting.with), passes(setting.without)];
      if (aided === control) continue;

      score[aided ? "wins" : "losses"]++;
      const finding = judgeScore(score, promotionThreshold(nth));
      if (finding) return finding;
    }
    return undefined;
  });
  const share = (wanted: string) => findings.filter((finding) => finding === wanted).length / runs;
  return { promoted: share("helps"), retired: share("harms") };
}
