import { parseCount } from "../../../base/parse-units.ts";
import { formatCount } from "../../../base/units.ts";
import { captureGoal } from "../../../evals/history/capture.ts";
import {
  type MinedCommit,
  type MineResult,
  mineHistory,
  type SkippedCommitReason,
} from "../../../evals/history/mine.ts";
import { type ImportOptions, importInstances } from "../../../evals/swe-bench/import.ts";
import { parseFlag, parseText } from "../../../operations/goals/options.ts";
import { parseSince } from "../../../operations/views/stats.ts";
import type { CommandContext } from "../context.ts";
import { parseIfGiven } from "../flags.ts";
import { interruptible } from "../interruptible.ts";
import { indent, sanitise, truncateLine } from "../terminal.ts";

type Flags = Partial<Record<"verify" | "out" | "limit" | "commits" | "since", string>>;

const INTERRUPTED = "Interrupted. The cases so far are kept; run it again to go on.";

const REASONS: Record<SkippedCommitReason, string> = {
  known: "a case already",
  merge: "a merge",
  no_parent: "no parent",
  no_message: "no message",
  no_tests: "no test added or changed",
  no_code: "no code changed",
  huge: "over 30 files or 1,000 lines",
  no_check: "no test check found; set `checks.test`",
  unreadable: "git could not read it",
  setup: "could not be set up",
  no_solution: "no code that a case can hold",
  passes_untouched: "its tests pass on the parent",
  fails_solved: "its tests do not pass on the commit",
  flaky: "its tests are flaky",
};

export async function capture(context: CommandContext, id: string, flags: Flags): Promise<void> {
  const options = { verify: parseFlag("verify", flags.verify, parseText), out: parseFlag("out", flags.out, parseText) };
  const made = await interruptible(context.caller, "Interrupted. No case was made.", (caller) =>
    captureGoal(context.app, caller, id, options),
  );

  const proof = made.why || "It fails untouched and passes with its solution.";
  await context.print(made, () => sanitise(`Made ${made.folder}\n  verify: ${indent(made.verify, "    ")}\n${proof}`));
}

export async function mine(context: CommandContext, flags: Flags): Promise<void> {
  const options = {
    limit: parseFlag("limit", flags.limit, parseCount),
    commits: parseFlag("commits", flags.commits, parseCount),
    since: parseIfGiven(flags.since, parseSince),
    out: parseFlag("out", flags.out, parseText),
    progress: showProgress,
  };
  const mined = await interruptible(context.caller, INTERRUPTED, (caller) => mineHistory(context.app, caller, options));
  await context.print(mined, () => sanitise(renderMined(mined, options.out ?? "own")));
}

export async function importCases(context: CommandContext, file: string, flags: ImportOptions): Promise<void> {
  const result = await interruptible(context.caller, INTERRUPTED, (caller) =>
    importInstances(caller, file, { ...flags, progress: (text) => console.error(sanitise(`  ${text}`)) }),
  );

  const { folder, imported, known, failed } = result;
  const lines = [
    ...failed.map(({ id, why }) => `Not imported: ${id}. ${indent(why, "  ")}`),
    `Made ${formatCount(imported, "case")} in ${folder}${known ? `, which had ${known} of them already` : ""}.`,
    ...(imported + known ? [`Run them with: goal eval run ${flags.to}`] : []),
  ];
  await context.print(result, () => sanitise(lines.join("\n")));
  process.exitCode = failed.length ? 1 : 0;
}

/** Prints a line for each commit whose tests were run. The other commits are skipped too quickly to need one. */
function showProgress({ commit, subject, outcome, why }: MinedCommit, position: number, total: number): void {
  if (outcome !== "kept" && !why) return;
  const verdict = outcome === "kept" ? outcome : REASONS[outcome];
  console.error(`  [${position}/${total}] ${commit.slice(0, 10)} ${truncateLine(subject, 60)}: ${verdict}`);
}

function renderMined({ folder, lookedAt, kept, passedOver, commits }: MineResult, suite: string): string {
  const reasons = Object.entries(passedOver)
    .sort(([, a], [, b]) => b - a)
    .map(([reason, count]) => `${String(count).padStart(6)}  ${REASONS[reason as SkippedCommitReason]}`);
  const lines = [
    `Looked at ${formatCount(lookedAt, "commit")} and made ${formatCount(kept, "case")} in ${folder}`,
    ...(reasons.length ? ["Passed over:", ...reasons] : []),
  ];
  if (kept || passedOver.known)
    return [
      ...lines,
      `Run them with: goal eval run ${suite}`,
      `Compare two models with: goal eval compare ${suite} <model> <other model>`,
    ].join("\n");

  // No case was made. The usual cause is that dependencies are not installed, and one example failure shows that.
  const failure = commits.find(({ why, outcome }) => why && outcome !== "passes_untouched");
  const example = failure ? [`In ${failure.commit.slice(0, 10)}: ${indent(failure.why ?? "", "  ")}`] : [];
  return [...lines, ...example].join("\n");
}
