import { truncateMiddle } from "../../../base/text.ts";
import { formatCost, formatCount, formatDuration } from "../../../base/units.ts";
import type { TrialView } from "../../../evals/show.ts";
import { describeReceipt } from "../../../state/queue/receipt.ts";
import { type Colours, sanitise } from "../terminal.ts";
import { renderPatch } from "./goal.ts";

const MAX_TEXT_LENGTH = 1500;

export function renderTrial(trial: Omit<TrialView, "conversations">, colours: Colours): string {
  const { runId, number, trials, outcome, why, ending, patch } = trial;
  const section = (heading: string, text: string | false | null | undefined) =>
    text ? [`${colours.dim(`${heading}:`)}\n${sanitise(text).trimEnd().replace(/^/gm, "  ")}`] : [];
  const used = [
    formatCount(trial.attempts, "attempt"),
    formatCount(trial.tokens, "token"),
    formatCost(trial.costUsd),
    formatDuration(trial.elapsedMs),
  ];
  const state = ending && [ending.status, ending.evidence ?? ending.reason].filter(Boolean).join(", ");
  const command = sanitise(
    `goal eval show ${runId} ${trial.case}${trials > 1 ? ` --trial ${number}` : ""} --transcript`,
  );

  return [
    `${colours.bold(sanitise(trial.case))} in run ${runId}${trials > 1 ? `, trial ${number} of ${trials}` : ""}: ${outcome}`,
    ...section("Why", why),
    ...section("Goal", truncateMiddle(trial.text, MAX_TEXT_LENGTH)),
    ...section("The goal ended as", state),
    ...section("In the model's words", ending?.summary),
    ...(ending?.receipt
      ? section("Receipt", describeReceipt(ending.receipt).join("\n"))
      : section("Rejected", trial.rejections.map((each) => `attempt ${each.attempt}: ${each.why}`).join("\n"))),
    ...section("Used", used.join(" · ")),
    ...(patch ? ["", renderPatch(patch, colours)] : []),
    ...(trial.modelCalls && trial.hasDetails ? ["", `To read what the model was told and said: ${command}`] : []),
    ...(trial.hasDetails ? [] : ["", "Its patch and transcript are no longer kept."]),
  ].join("\n");
}
