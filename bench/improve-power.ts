// How often `goal improve` promotes a learning, by how much it really helps. The table is in docs/reference/figures.md.
import { simulate } from "./support/pairs.ts";
import { report } from "./support/report.ts";

const RUNS = 20_000;
const PAIRS = [10, 20, 50, 100, 500];
const EFFECTS = [
  [0.5, 0.5],
  [0.5, 0.6],
  [0.8, 0.9],
  [0.5, 0.8],
  [0.2, 0.9],
] as const;

const percent = (share: number, digits = 0) => `${(share * 100).toFixed(digits)}%`;

console.log(`| Without → with | Learning | ${PAIRS.map((pairs) => `${pairs} pairs`).join(" | ")} |`);
console.log(`|---|---|${"---|".repeat(PAIRS.length)}`);
for (const nth of [1, 10]) {
  for (const [without, aided] of EFFECTS) {
    const cells = PAIRS.map((pairs) => percent(simulate({ without, with: aided, pairs, nth, runs: RUNS }).promoted, 1));
    console.log(
      `| ${percent(without)} → ${percent(aided)} | ${nth === 1 ? "1st" : `${nth}th`} | ${cells.join(" | ")} |`,
    );
  }
}

const promoted = (without: number, aided: number, pairs: number) =>
  100 * simulate({ without, with: aided, pairs, runs: RUNS }).promoted;
const share = { against: "the limit", unit: "%", target: 1 };
report({ ...share, name: "useless, promoted in 500 pairs", ours: promoted(0.5, 0.5, 500), beside: 5, better: "lower" });
report({
  ...share,
  name: "20% to 90%, promoted in 20 pairs",
  ours: promoted(0.2, 0.9, 20),
  beside: 95,
  better: "higher",
});
