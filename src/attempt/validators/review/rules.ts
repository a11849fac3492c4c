// A rule can change a thousand places in the same way. The reviewer reads it once, with a line for each place.
import { groupBy } from "../../../base/group-by.ts";
import { formatCount } from "../../../base/units.ts";
import type { RuleSite, RuleUse } from "../../../state/memory/rules.ts";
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

/** Leaves out each hunk that is exactly the work of the sites that `describeRuleUses` lists. */
export function withoutRuleHunks(files: FilePatch[], uses: RuleUse[]): FilePatch[] {
  const byFile = groupBy(
    uses.flatMap(({ sites }) => sites.slice(SITES_IN_DIFF)),
    ({ file }) => file,
  );
  return files.flatMap((file) => {
    const sites = byFile.get(file.path) ?? [];
    const hunks = file.hunks.filter((hunk) => !isWorkOf(sites, hunk));
    const hasPlainHeader = !/^(old mode|rename|new file|deleted file)/m.test(file.header);
    return hunks.length || !file.hunks.length || !hasPlainHeader ? { ...file, hunks } : [];
  });
}

/** Whether the hunk's old lines become its new ones when the sites within it are applied. */
function isWorkOf(sites: RuleSite[], hunk: string): boolean {
  const [header = "", ...lines] = hunk.split("\n");
  const [, start = 0, count = 1] = /\+(\d+)(?:,(\d+))?/.exec(header) ?? [];
  const side = (mark: string) =>
    `\n${lines.flatMap((line) => (line[0] === " " || line[0] === mark ? line.slice(1) : [])).join("\n")}\n`;
  const within = sites.filter(({ line }) => line >= Number(start) && line < Number(start) + Number(count));
  const result = within.reduce(
    (text, { before, after }) => text.replace(`\n${before}\n`, () => `\n${after}\n`),
    side("-"),
  );
  return within.length > 0 && result === side("+");
}
