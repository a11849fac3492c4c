// A rule can change a thousand places in the same way. The reviewer reads it once, with a line for each place.
import { groupBy } from "../../../base/group-by.ts";
import { formatCount } from "../../../base/units.ts";
import { subtract } from "../../../checks/compare.ts";
import type { RuleUse } from "../../../state/memory/rules.ts";
import { describeRule } from "../../../state/trace/narrate.ts";
import type { FilePatch } from "./diff.ts";

/** This many of a rule's places stay in the diff, where the code around them can be seen. */
const SITES_IN_DIFF = 2;

export function describeRuleUses(uses: RuleUse[]): string {
  return uses
    .map(({ rule, sites }) => {
      const lines = new Set(sites.map(({ file, line, after }) => `${file}:${line}: ${after.trim()}`));
      const heading = `The rule ${describeRule(rule)} mended ${formatCount(sites.length, "finding")} (${rule.code}), with no model. Judge it once. These lines are its work, and most are left out of the diff:`;
      return `${[heading, ...lines].join("\n")}\n\n`;
    })
    .join("");
}

/** Leaves out each hunk whose every changed line is one that `describeRuleUses` accounts for. */
export function withoutRuleHunks(files: FilePatch[], uses: RuleUse[]): FilePatch[] {
  const byFile = groupBy(
    uses.flatMap(({ sites }) => sites.slice(SITES_IN_DIFF)),
    ({ file }) => file,
  );
  return files.flatMap((file) => {
    const sites = byFile.get(file.path) ?? [];
    const marked = sites.flatMap(({ before, after }) => [
      ...before.split("\n").map((line) => `-${line}`),
      ...after.split("\n").map((line) => `+${line}`),
    ]);
    const listChanged = (hunk: string) => hunk.split("\n").filter((line) => /^[-+]/.test(line));
    // The whole file is compared at once, so that a copy of a rule's line elsewhere cannot pass as its work.
    const unexplained = new Set(subtract(file.hunks.flatMap(listChanged), marked, String));
    const hunks = sites.length
      ? file.hunks.filter((hunk) => listChanged(hunk).some((line) => unexplained.has(line)))
      : file.hunks;
    const hasPlainHeader = !/^(old mode|rename|new file|deleted file)/m.test(file.header);
    return hunks.length || !sites.length || !hasPlainHeader ? { ...file, hunks } : [];
  });
}
