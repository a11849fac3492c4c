import { isDependencyFile } from "../checks/file-kinds.ts";
import { agentExecutor, loadConversation } from "./executors/agent.ts";
import { commandExecutor } from "./executors/command.ts";
import { customExecutor } from "./executors/custom.ts";
import type { Executor, ExecutorResult } from "./executors/executor.ts";
import { fixersExecutor } from "./executors/fixers/index.ts";
import type { AttemptPorts } from "./ports.ts";
import type { AttemptSpec } from "./spec.ts";
import { aimedChecksValidator } from "./validators/aimed-checks.ts";
import { changedValidator, completeTreeValidator } from "./validators/changed.ts";
import { customValidator } from "./validators/custom.ts";
import { guard } from "./validators/guard/index.ts";
import { lostText } from "./validators/guard/lost-text.ts";
import { maskedSecretsValidator } from "./validators/masked-secrets.ts";
import { metricValidator } from "./validators/metric/index.ts";
import { movedExpectationsValidator } from "./validators/moved-expectations.ts";
import { newTestsValidator } from "./validators/new-tests.ts";
import { probesValidator } from "./validators/probes/index.ts";
import { regressionsValidator } from "./validators/regressions.ts";
import { requiredEvidenceValidator } from "./validators/required-evidence.ts";
import { needsReview, reviewerValidator } from "./validators/reviewer.ts";
import { runningCodeValidator } from "./validators/running-code.ts";
import { unwantedFilesValidator } from "./validators/unwanted-files.ts";
import {
  addSupport,
  type Candidate,
  createCandidate,
  type Rejection,
  type SupportingEvidence,
  type Validator,
} from "./validators/validator.ts";

export const EXECUTORS: Record<AttemptSpec["executor"], Executor> = {
  agent: agentExecutor,
  command: commandExecutor,
  fixers: fixersExecutor,
  custom: customExecutor,
};

// Validators run in this order, cheapest first, until one rejects. Static validators only read the change. Dynamic
// validators may run it, so they come after all static ones have passed.
export const STATIC_VALIDATORS: Validator<AttemptPorts>[] = [
  changedValidator,
  maskedSecretsValidator,
  guard,
  unwantedFilesValidator,
  completeTreeValidator,
];
export const DYNAMIC_VALIDATORS: Validator<AttemptPorts>[] = [
  aimedChecksValidator,
  lostText,
  regressionsValidator,
  customValidator,
  movedExpectationsValidator,
  metricValidator,
  newTestsValidator,
  runningCodeValidator,
  probesValidator,
  reviewerValidator,
  requiredEvidenceValidator,
];

/** A subtask has to pass only its own checks. A read-only team's answer can only be reviewed. */
function chooseDynamicValidators({ subtask, team }: AttemptSpec): Validator<AttemptPorts>[] {
  if (subtask) return [aimedChecksValidator];
  return team.readOnly ? [reviewerValidator] : DYNAMIC_VALIDATORS;
}

/**
 * `by` is the validator's stored name, or "setup" if dependencies could not be installed. The retry loop treats four
 * names specially: "checks" (a check that must pass still fails), "regressions", "change" (nothing was changed) and
 * "metric" (the goal's number did not improve).
 */
export type RejectedAttempt = { work: ExecutorResult; rejected: Rejection; by: string };
export type AttemptOutcome = { work: ExecutorResult; accepted: SupportingEvidence } | RejectedAttempt;

/**
 * Runs the executor, then the validators. The spec and the outcome are plain JSON, and all effects go through `ports`.
 */
export async function runAttempt(spec: AttemptSpec, ports: AttemptPorts): Promise<AttemptOutcome> {
  const finished = ports.checkpoints(`work-${spec.number}`);
  let [work] = finished.steps;
  if (!work) {
    work = ports.redact(await (ports.elsewhere ?? EXECUTORS[spec.executor])(spec, ports));
    // Work that a cap cut short is not saved as finished, so that it resumes once the cap is raised.
    if (!work.limit) finished.add(work);
  }
  return validateWork(spec, work, ports);
}

/** Returns the tree of an interrupted attempt, if it has changes and passes the static validators. */
export async function findUnfinishedTree(spec: AttemptSpec, ports: AttemptPorts): Promise<string | undefined> {
  const tree = ports.checkpoints(`work-${spec.number}`).steps[0]?.tree ?? loadConversation(spec, ports).tree;
  if (!tree || tree === spec.from) return undefined;

  const candidate = await buildAttemptCandidate(spec, { tree, report: "", ending: "failed" }, ports);
  return (await findFirstRejection(STATIC_VALIDATORS, candidate, ports)) ? undefined : tree;
}

export const hasAttemptStarted = (number: number, ports: AttemptPorts) =>
  (["work", "plan", "outside"] as const).some((name) => ports.checkpoints(`${name}-${number}`).steps.length > 0) ||
  loadConversation({ number }, ports).messages.length > 0;

export async function validateWork(
  spec: AttemptSpec,
  work: ExecutorResult,
  ports: AttemptPorts,
): Promise<AttemptOutcome> {
  const beforeInstall = await buildAttemptCandidate(spec, work, ports);
  const objection = await findFirstRejection(STATIC_VALIDATORS, beforeInstall, ports);
  if (objection) return objection;

  const { tree, problem, isReinstalled } = await ports.install(work.tree);
  if (problem) return { work, rejected: { why: problem }, by: "setup" };

  // An install runs the packages' scripts, and what those change in the manifests has not been judged yet.
  const candidate =
    tree === work.tree ? beforeInstall : await createCandidate(beforeInstall.spec, { ...work, tree }, ports);
  const laterObjection = tree !== work.tree && (await findFirstRejection(STATIC_VALIDATORS, candidate, ports));
  if (laterObjection) return laterObjection;

  const { changes, found } = candidate;
  const manifests = changes.map(({ path }) => path).filter(isDependencyFile);
  if (manifests.length && !isReinstalled) {
    found.notChecked.push(`${manifests.join(", ")} changed, but the checks ran on the old dependencies.`);
  }

  const rejection = await findFirstRejection(chooseDynamicValidators(spec), candidate, ports);
  if (!rejection) return { work: candidate.work, accepted: found };

  const undeclared = ["checks", "regressions"].includes(rejection.by) && (await ports.explainUndeclared?.(tree));
  if (undeclared) rejection.rejected.why += ` ${undeclared}`;
  return rejection;
}

async function buildAttemptCandidate(spec: AttemptSpec, work: ExecutorResult, ports: AttemptPorts): Promise<Candidate> {
  const isReviewed = needsReview(spec, ports) ? !spec.request.skipReview : spec.isReplay;
  return createCandidate({ ...spec, notes: await ports.notes(), isReviewed }, work, ports);
}

async function findFirstRejection(
  validators: Validator<AttemptPorts>[],
  candidate: Candidate,
  ports: AttemptPorts,
): Promise<RejectedAttempt | undefined> {
  for (const validator of validators) {
    const judgement = await validator.judge(candidate, ports);
    if (judgement.rejected) return { work: candidate.work, rejected: judgement.rejected, by: validator.name };
    addSupport(candidate.found, judgement);
  }
  return undefined;
}
