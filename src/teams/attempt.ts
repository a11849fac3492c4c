import { isManifest } from "../checks/project-files.ts";
import { agentExecutor, conversationOf } from "../executors/agent.ts";
import { commandExecutor } from "../executors/command.ts";
import { customExecutor } from "../executors/custom.ts";
import type { AttemptSpec, Executor, Ports, Work } from "../executors/executor.ts";
import { fixersExecutor } from "../executors/fixers/index.ts";
import { aimed } from "../validators/aimed.ts";
import { carried, changed } from "../validators/changed.ts";
import { custom } from "../validators/custom.ts";
import { guard } from "../validators/guard/index.ts";
import { lostText } from "../validators/guard/lost-text.ts";
import { maskedSecrets } from "../validators/masked-secrets.ts";
import { newTests } from "../validators/new-tests.ts";
import { regressions } from "../validators/regressions.ts";
import { required } from "../validators/required.ts";
import { needsReview, reviewer } from "../validators/reviewer.ts";
import { strays } from "../validators/strays.ts";
import {
  addSupport,
  type Candidate,
  candidateOf,
  type Rejection,
  type Support,
  type Validator,
} from "../validators/validator.ts";

export const EXECUTORS: Record<AttemptSpec["executor"], Executor> = {
  agent: agentExecutor,
  command: commandExecutor,
  fixers: fixersExecutor,
  custom: customExecutor,
};

// Cheapest first; the first rejection ends the judging. Nothing of a change runs until it has been read.
export const READING_VALIDATORS: Validator<Ports>[] = [changed, maskedSecrets, guard, strays, carried];
export const RUNNING_VALIDATORS: Validator<Ports>[] = [
  aimed,
  lostText,
  regressions,
  custom,
  newTests,
  reviewer,
  required,
];

/** A subtask answers only for its own part, and an answer can only be read. */
function runningValidators({ part, team }: AttemptSpec): Validator<Ports>[] {
  if (part) return [aimed];
  return team.readOnly ? [reviewer] : RUNNING_VALIDATORS;
}

export type Rejected = { work: Work; rejected: Rejection; by: string };
export type Outcome = { work: Work; accepted: Support } | Rejected;

/** One run of an executor, then validation. JSON in, JSON out, and nothing touched but through the ports. */
export async function runAttempt(spec: AttemptSpec, ports: Ports): Promise<Outcome> {
  const finished = ports.checkpoints<Work>(`work-${spec.number}`);
  let [work] = finished.steps;
  if (!work) {
    work = ports.redact(await (ports.elsewhere ?? EXECUTORS[spec.executor])(spec, ports));
    // Work that a cap cut short goes on once the cap is raised.
    if (!work.limit) finished.add(work);
  }
  return judge(spec, work, ports);
}

/** The files of an attempt that was stopped on the way, if they are changed and the guard has nothing against them. */
export async function unfinishedTree(spec: AttemptSpec, ports: Ports): Promise<string | undefined> {
  const tree = ports.checkpoints<Work>(`work-${spec.number}`).steps[0]?.tree ?? conversationOf(spec, ports).tree;
  if (!tree || tree === spec.from) return undefined;

  const candidate = await attemptCandidate(spec, { tree, report: "", ending: "failed" }, ports);
  return (await firstRejection(READING_VALIDATORS, candidate, ports)) ? undefined : tree;
}

export const isUnderWay = (spec: Pick<AttemptSpec, "number">, ports: Ports) =>
  ["work", "plan", "outside"].some((key) => ports.checkpoints(`${key}-${spec.number}`).steps.length > 0) ||
  conversationOf(spec, ports).messages.length > 0;

export async function judge(spec: AttemptSpec, work: Work, ports: Ports): Promise<Outcome> {
  const unread = await attemptCandidate(spec, work, ports);
  const { changes, found } = unread;
  const objection = await firstRejection(READING_VALIDATORS, unread, ports);
  if (objection) return objection;

  const { tree, problem } = await ports.install(work.tree);
  if (problem) return { work, rejected: { why: problem }, by: "setup" };

  const manifests = changes.map(({ path }) => path).filter(isManifest);
  if (manifests.length && !spec.canInstall) {
    found.notChecked.push(
      `${manifests.join(", ")} changed, but with no \`setup\` the checks ran on the old dependencies.`,
    );
  }

  const candidate =
    tree === work.tree ? unread : { ...(await candidateOf(unread.spec, { ...work, tree }, ports)), found };
  return (await firstRejection(runningValidators(spec), candidate, ports)) ?? { work: candidate.work, accepted: found };
}

async function attemptCandidate(spec: AttemptSpec, work: Work, ports: Ports): Promise<Candidate> {
  const isReviewed = needsReview(spec, ports) ? !spec.request.skipReview : spec.isReplay;
  return candidateOf({ ...spec, notes: await ports.notes(), isReviewed }, work, ports);
}

async function firstRejection(
  validators: Validator<Ports>[],
  candidate: Candidate,
  ports: Ports,
): Promise<Rejected | undefined> {
  for (const validator of validators) {
    const judgement = await validator.judge(candidate, ports);
    if (judgement.rejected) return { work: candidate.work, rejected: judgement.rejected, by: validator.name };
    addSupport(candidate.found, judgement);
  }
  return undefined;
}
