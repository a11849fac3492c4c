import { type Command, Option } from "commander";
import { lazy } from "../lazy.ts";
import { definer } from "./define.ts";

export function defineImprove(program: Command): void {
  definer(program)("improve [suite]", "propose learnings, and try them against a control (default suite: own)")
    .option("--max-cost <usd>", "cap on the whole run (default: 2)")
    .option("--max-trials <n>", "cap on its trials, two to a pair (default: 40)")
    .option("--model <provider/id>", "the model that proposes, and that the trials use")
    .option("--dry-run", "say what would be read and tried; no model is called")
    .addOption(new Option("--schedule <expression>", 'have the daemon do it, such as "@weekly"').conflicts("dryRun"))
    .option("--tz <zone>", "the schedule's time zone (default: this machine's)")
    .action(lazy(() => import("../commands/improve.ts"), "improve"));
}
