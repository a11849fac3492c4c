import { agentExecutor } from "../executors/agent.ts";
import { commandExecutor } from "../executors/command.ts";
import type { AttemptSpec, Executor, Ports, Work } from "../executors/executor.ts";
import { fixersExecutor } from "../executors/fixers/index.ts";
import { aimed } from "../validators/aimed.ts";
import { changed } from "../validators/changed.ts";
import { guard } from "../validators/guard/index.ts";
import { regressions } from "../validators/regressions.ts";
import { noSupport, type Rejection, type Support, type Validator } from "../validators/validator.ts";

export const EXECUTORS: Record<AttemptSpec["executor"], Executor> = {
  agent: agentExecutor,
  command: commandExecutor,
  fixers: fixersExecutor,
};

/** Cheapest first; the first rejection ends the judging. */
export const VALIDATORS: Validator[] = [changed, guard, aimed, regressions];

export type Verdict = { accepted: Support } | { rejected: Rejection; by: string };
export type Outcome = { work: Work } & Verdict;

/** One run of an executor, then validation. JSON in, JSON out, and nothing touched but through the ports. */
export async function runAttempt(spec: AttemptSpec, ports: Ports): Promise<Outcome> {
  const finished = ports.checkpoints<Work>(`work-${spec.number}`);
  let [work] = finished.steps;
  if (!work) {
    work = ports.redact(await EXECUTORS[spec.executor](spec, ports));
    // Work that a cap cut short goes on once the cap is raised.
    if (!work.limit) finished.add(work);
  }
  return validate(spec, work, ports);
}

export async function validate(spec: AttemptSpec, work: Work, ports: Ports): Promise<Outcome> {
  const { site } = await ports.install(spec.start);
  const changes = await site.repository.changes(spec.start, work.tree);
  const found = noSupport();

  for (const { name, judge } of VALIDATORS) {
    const judgement = await judge({ spec, site, work, changes, found }, ports);
    if (judgement.rejected) return { work, rejected: judgement.rejected, by: name };

    for (const kind of Object.keys(found) as (keyof Support)[]) found[kind].push(...(judgement[kind] ?? []));
  }
  return { work, accepted: found };
}
