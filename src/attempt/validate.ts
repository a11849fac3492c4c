import { isDependencyFile } from "../checks/file-kinds.ts";
import type { ExecutorResult } from "./executors/executor.ts";
import { type AttemptPorts, planRuns, withRunsAhead } from "./ports.ts";
import { type AttemptSpec, getMustPassChecks } from "./spec.ts";
import { aimedChecksValidator } from "./validators/aimed-checks.ts";
import { changedValidator, completeTreeValidator } from "./validators/changed.ts";
import { conflictMarkersValidator } from "./validators/conflict-markers.ts";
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

// Validators run in this order, cheapest first, until one rejects. Static validators only read the change. Dynamic
// validators may run it, so they come after all static ones have passed.
export const STATIC_VALIDATORS: Validator<AttemptPorts>[] = [
  changedValidator,
  conflictMarkersValidator,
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

/** Runs the validators on some work. `dynamic` replaces the usual dynamic validators. */
export async function validateWork(
  spec: AttemptSpec,
  work: ExecutorResult,
  ports: AttemptPorts,
  dynamic = chooseDynamicValidators(spec),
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

  const rejection = await withRunsAhead(ports, planRuns(listJudgingChecks(candidate), tree), () =>
    findFirstRejection(dynamic, candidate, ports),
  );
  if (!rejection) return { work: candidate.work, accepted: found };

  const undeclared = ["checks", "regressions"].includes(rejection.by) && (await ports.explainUndeclared?.(tree));
  if (undeclared) rejection.rejected.why += ` ${undeclared}`;
  return rejection;
}

/** The checks that will run on a result, in the order in which the validators ask for them. */
const listJudgingChecks = ({ spec }: Candidate) => [
  ...getMustPassChecks(spec),
  ...spec.checks.filter(({ role }) => role === "watched" && !spec.subtask),
];

/** Runs only the validators that read the change, and returns the first rejection. */
export const inspectWork = async (spec: AttemptSpec, work: ExecutorResult, ports: AttemptPorts) =>
  findFirstRejection(STATIC_VALIDATORS, await buildAttemptCandidate(spec, work, ports), ports);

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
