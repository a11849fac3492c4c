import { consult } from "../agent/consult.ts";
import { Conversation } from "../agent/conversation.ts";
import { prompt } from "../config/package-files.ts";
import { isByModel, type Ports } from "../executors/executor.ts";
import { Halt, isLimit } from "../queue/ending.ts";
import { clip } from "../sandbox/output.ts";
import { submitReview } from "../tools/submit-review.ts";
import { isSecretFile } from "../workspace/secret-files.ts";
import type { Site } from "../workspace/site.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { Candidate, Judgement, Validator } from "./validator.ts";

const LONGEST_DIFF = 40_000;

/** A model in a fresh context. It comes after the checks, so it can reject a result but never rescue one. */
export const reviewer: Validator<Ports> = {
  name: "reviewer",

  async judge(candidate, ports): Promise<Judgement> {
    if (!isWanted(candidate, ports)) return {};
    if (candidate.spec.request.skipReview) return { notChecked: ["Nobody read the change, because of --no-review."] };
    try {
      const diff = await readableDiff(candidate.site, candidate.spec.start, candidate.work.tree);
      const review = await ask(candidate, ports, diff.text);
      const feedback = review.feedback.trim();
      if (!review.approved) return { rejected: { why: `the reviewer objected: ${feedback || "no reason was given"}` } };

      const tests = review.tests_miss_the_goal ? [] : candidate.found.failingBefore;
      const names = tests.slice(0, 10).join(", ");
      return {
        proof: names ? [`Failing without the change, passing with it, and confirmed by the reviewer: ${names}.`] : [],
        notes: [`The reviewer approved${feedback ? `: ${clip(feedback, 400)}` : "."}`],
        notChecked: diff.isWhole ? [] : ["The change was too long to show the reviewer whole."],
      };
    } catch (error) {
      if (!isLimit(error)) throw error;
      return { rejected: { why: "a cap was reached before the review was over", limit: error.ending } };
    }
  },
};

function isWanted({ spec, found }: Candidate, ports: Ports): boolean {
  const { request, team } = spec;
  if (request.review || team?.validators.includes("reviewer")) return true;
  if (spec.hasModelWork || isByModel(spec, ports)) return true;
  // New tests are proof only once the reviewer has confirmed them.
  return !found.proof.length && request.require === "proven" && found.failingBefore.length > 0;
}

async function ask(candidate: Candidate, ports: Ports, diff: string) {
  const { spec, site, work } = candidate;
  const conversation = new Conversation(ports.checkpoints(`review-${spec.round}-${spec.number}-${work.tree}`));
  if (!conversation.messages.length) {
    const text = spec.team?.readOnly
      ? prompt("review-answer", { goal: spec.text, answer: work.report })
      : prompt("review", { goal: spec.text, evidence: await evidenceOf(candidate, ports), diff });
    conversation.add({ message: { role: "user", text: ports.redact(text) } });
  }

  const signal = ports.deadline;
  const review = await Workspace.with(site, work.tree, { purpose: "work", signal }, (workspace) =>
    consult(
      { ...ports, role: "reviewer", system: prompt("reviewer"), conversation, workspace, signal },
      submitReview,
      "no-verdict",
    ),
  );
  if (review) return review;

  // Silence is not approval, and it is not the worker's fault either.
  const message = "The reviewer gave no verdict, so the result cannot count as done. A more able model may help.";
  throw new Halt({ status: "failed", reason: "error", message });
}

async function evidenceOf({ spec, work, found }: Candidate, ports: Ports): Promise<string> {
  const lines = [];
  for (const check of spec.checks) {
    const { passed } = await ports.check(check, work.tree);
    lines.push(`\`${check.command}\` ${passed ? "passes" : "fails, but no worse than before"}.`);
  }
  if (!spec.checks.length) lines.push("The project has no checks.");
  if (found.failingBefore.length)
    lines.push(`New tests that fail without the change: ${found.failingBefore.join(", ")}.`);

  const concerns = found.concerns.map((concern) => `Judge whether the goal calls for this: ${concern}`);
  return clip([...lines, ...found.proof, ...found.notChecked, ...concerns].map((line) => `- ${line}`).join("\n"), 8000);
}

/** The diff within a size that every file gets a share of, so that one large file cannot hide the others. */
export async function readableDiff(
  site: Pick<Site, "repository">,
  from: string,
  to: string,
): Promise<{ text: string; isWhole: boolean }> {
  const patch = String(await site.repository.diff(from, to, "--patch"));
  const files = patch.split(/^(?=diff --git )/m).map((part) => {
    const header = part.slice(0, part.indexOf("\n"));
    const paths = header.slice("diff --git a/".length).split(" b/");
    return paths.some(isSecretFile) ? `${header}\n[not shown: it may hold secrets]\n` : part;
  });
  if (patch.length <= LONGEST_DIFF) return { text: files.join(""), isWhole: true };

  const share = Math.max(300, Math.floor(LONGEST_DIFF / files.length));
  return { text: clip(files.map((part) => clip(part, share)).join(""), LONGEST_DIFF + 5000), isWhole: false };
}
