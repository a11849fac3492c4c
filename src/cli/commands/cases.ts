import { counted, parseCount } from "../../config/units.ts";
import { captureGoal } from "../../evals/history/capture.ts";
import { type Mined, type MinedCommit, mineHistory, type PassedOver } from "../../evals/history/mine.ts";
import { parseFlag, parseText } from "../../operations/options.ts";
import { parseSince } from "../../operations/stats.ts";
import type { Door } from "../door.ts";
import { ifGiven } from "../flags.ts";
import { interruptible } from "../interruptible.ts";
import { indented, oneLine, plain } from "../terminal.ts";

type Flags = Partial<Record<"verify" | "out" | "limit" | "commits" | "since", string>>;

const REASONS: Record<PassedOver, string> = {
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

export async function capture(door: Door, id: string, flags: Flags): Promise<void> {
  const options = { verify: parseFlag("verify", flags.verify, parseText), out: parseFlag("out", flags.out, parseText) };
  const made = await interruptible(door.caller, "Interrupted. No case was made.", (caller) =>
    captureGoal(caller, id, options),
  );

  const proof = made.why || "It fails untouched and passes with its solution.";
  await door.answer(made, () => plain(`Made ${made.folder}\n  verify: ${indented(made.verify, "    ")}\n${proof}`));
}

export async function mine(door: Door, flags: Flags): Promise<void> {
  const options = {
    limit: parseFlag("limit", flags.limit, parseCount),
    commits: parseFlag("commits", flags.commits, parseCount),
    since: ifGiven(flags.since, parseSince),
    out: parseFlag("out", flags.out, parseText),
    progress: showProgress,
  };
  const mined = await interruptible(
    door.caller,
    "Interrupted. The cases so far are kept; run it again to go on.",
    (caller) => mineHistory(caller, options),
  );
  await door.answer(mined, () => plain(renderMined(mined, options.out ?? "own")));
}

/** Only commits whose tests were tried, since the others take no time. */
function showProgress({ commit, subject, outcome, why }: MinedCommit, position: number, total: number): void {
  if (outcome !== "kept" && !why) return;
  const verdict = outcome === "kept" ? outcome : REASONS[outcome];
  console.error(`  [${position}/${total}] ${commit.slice(0, 10)} ${oneLine(subject, 60)}: ${verdict}`);
}

function renderMined({ folder, lookedAt, kept, passedOver, commits }: Mined, suite: string): string {
  const reasons = Object.entries(passedOver)
    .sort(([, a], [, b]) => b - a)
    .map(([reason, count]) => `${String(count).padStart(6)}  ${REASONS[reason as PassedOver]}`);
  const lines = [
    `Looked at ${counted(lookedAt, "commit")} and made ${counted(kept, "case")} in ${folder}`,
    ...(reasons.length ? ["Passed over:", ...reasons] : []),
  ];
  if (kept || passedOver.known) return [...lines, `Run them with: goal eval run ${suite}`].join("\n");

  // Most often the project's dependencies are not installed, which one failure shows.
  const failure = commits.find(({ why, outcome }) => why && outcome !== "passes_untouched");
  const example = failure ? [`In ${failure.commit.slice(0, 10)}: ${indented(failure.why ?? "", "  ")}`] : [];
  return [...lines, ...example].join("\n");
}
