import type { Command } from "commander";
import { lazy } from "../lazy.ts";
import { definer } from "./define.ts";

export function defineStats(program: Command): void {
  definer(program)("stats", "how often goals succeed and what they cost, over time")
    .option("--since <duration or date>", "only goals that ended since then, such as 30d or 2026-03-09")
    .option("--here", "only this project's")
    .option("--period <period>", "day, week or month (default: whichever suits the range)")
    .option("--by <grouping>", "a row for each project, team, tag or model")
    .option("--csv", "the rows, for a spreadsheet")
    .action(lazy(() => import("../commands/stats.ts"), "stats"));
}
