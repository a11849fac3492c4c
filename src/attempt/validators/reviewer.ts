import { QUESTIONS } from "../../agent/tools/ask-user.ts";
import { renderPrompt } from "../../base/package-files.ts";
import { truncateMiddle } from "../../base/text.ts";
import { ModelError } from "../../models/model.ts";
import { Halt, isCapHalt } from "../../state/queue/ending.ts";
import { isModelExecutor } from "../executors/executor.ts";
import type { AttemptPorts } from "../ports.ts";
import { describeOmissions, type FilePatch, readDiff } from "./review/diff.ts";
import { buildAnswerRequest, buildChangeRequests } from "./review/requests.ts";
import { collectVerdicts, type ReviewVerdict } from "./review/verdicts.ts";
import type { Candidate, Judgement, SupportingEvidence, Validator } from "./validator.ts";

const MAX_REQUEST_BYTES = 100_000;
const MIN_REQUEST_BYTES = 2000;
/** At three to four bytes a token, this leaves half of the window for the reviewer's file reads and its reply. */
const REQUEST_BYTES_PER_WINDOW_TOKEN = 1.5;

/**
 * Has a model review the change in a new conversation. It runs after the checks, so it can reject a result but cannot
 * overrule a failed check.
 */
export const reviewerValidator: Validator<AttemptPorts> = {
  name: "reviewer",

  async judge(candidate, ports): Promise<Judgement> {
    const { spec, workspaceConfig, work } = candidate;
    if (!shouldReview(candidate, ports)) return {};
    if (isProvenWithoutBehaviourChange(candidate, await ports.notes()))
      return { notes: ["The reviewer was not needed, because the running code is unchanged."] };
    if (spec.request.skipReview) return { notChecked: ["Nobody read the change, because of --no-review."] };

    try {
      const files = await readDiff(workspaceConfig, spec.start, work.tree);
      return toJudgement(await review(candidate, files, ports), files, candidate.found);
    } catch (error) {
      if (isCapHalt(error))
        return { rejected: { why: "a cap was reached before the review was over", limit: error.ending } };
      if (!(error instanceof Halt) || error.ending.reason !== "no_model") throw error;
      throw new Halt({ ...error.ending, message: `${error.message}\nTo accept the work unread, add --no-review.` });
    }
  },
};

/** Whether the change needs the reviewer, whatever the other validators find. */
export const needsReview = (spec: Candidate["spec"], ports: Pick<AttemptPorts, "agents">) =>
  Boolean(spec.request.review || spec.team?.validators.includes("reviewer") || spec.hasModelWork) ||
  isModelExecutor(spec, ports);

function shouldReview({ spec, found }: Candidate, ports: AttemptPorts): boolean {
  const { request } = spec;
  if (needsReview(spec, ports)) return true;
  // New tests are proof only once the reviewer has confirmed them.
  return (
    !found.proof.length && request.require === "proven" && found.failingBefore.length + found.unconfirmed.length > 0
  );
}

/**
 * An aimed check shows that the goal is met, and nothing else can have changed. Any other goal, or a note, may ask for
 * more than was done, which only the reviewer would notice.
 */
function isProvenWithoutBehaviourChange({ spec, found }: Candidate, userNotes: string[]): boolean {
  const isRequested =
    spec.request.review || spec.team?.validators.includes("reviewer") || userNotes.length > 0 || spec.revision;
  const isAimed = spec.checks.some(({ role }) => role === "until") && !spec.metric;
  return Boolean(found.facts.runtimeUnchanged) && isAimed && found.proof.length > 0 && !isRequested;
}

/** If a request is too long for the model's context window, the change is split again into smaller parts. */
async function review(candidate: Candidate, files: FilePatch[], ports: AttemptPorts): Promise<ReviewVerdict[]> {
  const { spec } = candidate;
  const userNotes = await listUserNotes(ports);
  if (spec.team?.readOnly) return collectVerdicts(candidate, [buildAnswerRequest(candidate, userNotes)], ports);

  const window = spec.reviewer?.contextWindow ?? Number.POSITIVE_INFINITY;
  const lowered = ports.checkpoints("review-request-bytes");
  for (;;) {
    const maxBytes = Math.min(MAX_REQUEST_BYTES, window * REQUEST_BYTES_PER_WINDOW_TOKEN, ...lowered.steps);
    const requests = await buildChangeRequests(candidate, { files, userNotes, maxBytes }, ports);
    try {
      return await collectVerdicts(candidate, requests, ports);
    } catch (error) {
      if (!(error instanceof ModelError) || error.fault !== "context_full") throw error;
      const longest = Math.max(...requests.map((request) => Buffer.byteLength(request([]))));
      const half = Math.floor(Math.min(maxBytes, longest) / 2);
      if (half < MIN_REQUEST_BYTES) throw error;
      lowered.add(half);
    }
  }
}

/** The user's notes, each after the question that it answers. "The second one" would mean nothing alone. */
async function listUserNotes(ports: Pick<AttemptPorts, "checkpoints" | "notes">): Promise<string[]> {
  const questions = ports.checkpoints(QUESTIONS).steps;
  return (await ports.notes()).flatMap((note, index) => [
    ...questions
      .filter(({ notesBefore }) => notesBefore === index)
      .map(({ question }) => `The worker asked: ${JSON.stringify(question)}`),
    renderPrompt("note", { note }),
  ]);
}

function toJudgement(verdicts: ReviewVerdict[], files: FilePatch[], found: SupportingEvidence): Judgement {
  const objection = verdicts.find(({ approved }) => !approved);
  if (objection) return { rejected: { why: `the reviewer objected: ${objection.feedback || "no reason was given"}` } };

  const parts = verdicts.length > 1 ? ` all ${verdicts.length} parts of the change` : "";
  const feedback = verdicts.at(-1)?.feedback;
  return {
    proof: verdicts.some(({ testsMissTheGoal }) => testsMissTheGoal) ? [] : listProofToConfirm(found),
    notes: [`The reviewer approved${parts}${feedback ? `: ${truncateMiddle(feedback, 400)}` : "."}`],
    notChecked: describeOmissions(files),
  };
}

/** The sentences that become proof once the reviewer confirms that the new tests test the goal. */
export function listProofToConfirm({ failingBefore, unconfirmed }: SupportingEvidence): string[] {
  const names = failingBefore.slice(0, 10).join(", ");
  const byTests = `Failing without the change, passing with it, and confirmed by the reviewer: ${names}.`;
  return [...(names ? [byTests] : []), ...unconfirmed];
}
