import { Conversation } from "../../../agent/conversation.ts";
import { runUntilSubmitted } from "../../../agent/run-until-submitted.ts";
import { submitReviewTool } from "../../../agent/tools/submit-review.ts";
import { digest } from "../../../base/digest.ts";
import { renderPrompt } from "../../../base/package-files.ts";
import { Halt } from "../../../state/queue/ending.ts";
import { Workspace } from "../../../workspace/workspace.ts";
import type { AttemptPorts } from "../../ports.ts";
import type { Candidate } from "../validator.ts";
import type { ReviewRequest } from "./requests.ts";

export interface ReviewVerdict {
  approved: boolean;
  feedback: string;
  /** The goal's requirements that the reviewer listed and found to be met. */
  met: string[];
  testsMissTheGoal: boolean;
}

/** Reviews each request in a new conversation, and stops at the first rejection. */
export function collectVerdicts(
  candidate: Candidate,
  requests: ReviewRequest[],
  ports: Pick<AttemptPorts, "ask" | "checkpoints" | "deadline" | "gate" | "record" | "redact">,
): Promise<ReviewVerdict[]> {
  const { spec, workspaceConfig, work } = candidate;
  const { ask, gate, record, redact, deadline: signal } = ports;
  const model = spec.reviewer?.model;

  async function review(text: string, workspace: Workspace): Promise<ReviewVerdict> {
    const key = `${spec.number}-${work.tree}-${digest(text)}`;
    // Approvals are kept across retries, so after a limit is raised only the remaining parts are reviewed.
    const approvals = ports.checkpoints(`approved-${key}`);
    if (approvals.steps[0]) return approvals.steps[0];

    const conversation = new Conversation(ports.checkpoints(`review-${spec.round}-${key}`));
    if (!conversation.messages.length) conversation.add({ message: { role: "user", text } });

    const submitted = await runUntilSubmitted(
      {
        role: "reviewer",
        system: renderPrompt("reviewer"),
        ask: (request) => ask({ ...request, model }),
        // The request already holds the user's notes. A later note leads to a new attempt and a new review.
        notes: () => [],
        conversation,
        workspace,
        signal,
        gate,
        record,
        redact,
      },
      submitReviewTool,
      "no-verdict",
    );
    if (!submitted) {
      // A missing verdict is not an approval. Nor is it the executor's fault, so another attempt would not help.
      const message = "The reviewer gave no verdict, so the result cannot count as done. A more able model may help.";
      throw new Halt({ status: "failed", reason: "error", message });
    }

    const { approved, feedback, requirements = [], tests_miss_the_goal: testsMissTheGoal = false } = submitted;
    const unmet = requirements.filter(({ met }) => !met).map(({ requirement }) => requirement);
    const verdict = {
      approved: approved && !unmet.length,
      feedback: [unmet.length ? `Not met: ${unmet.join("; ")}.` : "", feedback].join(" ").trim(),
      met: requirements.filter(({ met }) => met).map(({ requirement }) => requirement),
      testsMissTheGoal,
    };
    if (verdict.approved) approvals.add(verdict);
    return verdict;
  }

  return Workspace.with(workspaceConfig, work.tree, { purpose: "work", signal }, async (workspace) => {
    const verdicts: ReviewVerdict[] = [];
    for (const request of requests) {
      const findings = verdicts.map(
        ({ feedback, met }, index) =>
          `Part ${index + 1}: ${[feedback, ...met].filter(Boolean).join("; ") || "approved"}`,
      );
      const verdict = await review(redact(request(findings)), workspace);
      verdicts.push(verdict);
      if (!verdict.approved) break;
    }
    return verdicts;
  });
}
