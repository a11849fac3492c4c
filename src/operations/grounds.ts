import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { scratchFolder } from "../config/paths.ts";
import { type Grounds, type GroundsSpec, layGrounds } from "../coordinator/grounds.ts";
import type { Circumstances, Request } from "../queue/goal.ts";
import type { Event } from "../trace/event.ts";
import { growingRedactor } from "../trace/redact.ts";
import { type Candidate, candidateOf } from "../validators/validator.ts";
import type { Project } from "../workspace/project.ts";
import { removeFolder } from "../workspace/remove.ts";
import { Repository } from "../workspace/repository.ts";
import { type Caller, snapshotNow } from "./caller.ts";
import { secretsOf } from "./circumstances.ts";
import { requestOf } from "./submit.ts";

/** Lends grounds for judging a change in this process, without the daemon. */
export async function withGrounds<Result>(
  caller: Caller,
  spec: GroundsSpec & Circumstances & { request: Request },
  work: (grounds: Grounds) => Promise<Result>,
): Promise<Result> {
  const { paths, store, signal } = caller;
  const secrets = secretsOf(caller, spec);
  const owner = randomUUID();
  const folder = join(scratchFolder(paths), owner);

  try {
    const host = {
      paths,
      store,
      secrets,
      folder,
      owner,
      mayBorrow: spec.request.cache,
      signals: { start: signal, change: signal },
    };
    const redactor = growingRedactor(secrets);
    const record = (event: Event) => caller.watch?.(redactor.redact(event));
    return await work(await layGrounds(spec, { ...host, record, write: store.write, ...redactor }));
  } finally {
    await removeFolder(folder);
  }
}

/** The same for the project as it is now, with its own checks and nothing cached. */
export async function withOwnChecks<Result>(
  caller: Caller,
  project: Project,
  circumstances: Circumstances,
  work: (grounds: Grounds) => Promise<Result>,
): Promise<Result> {
  const snapshot = await snapshotNow(caller, new Repository(caller.paths, project, caller.env.PATH));
  return withGrounds(
    caller,
    { ...circumstances, project, snapshot, text: "", request: requestOf({ cache: false }) },
    work,
  );
}

/** A change that no attempt made, in the form that validators take. */
export function finishedChange(
  { start, checks, ports }: Grounds,
  tree: string,
  goal: Pick<Candidate["spec"], "text" | "request" | "notes">,
): Promise<Candidate> {
  const spec = {
    ...goal,
    number: 1,
    round: 0,
    executor: "command",
    canInstall: false,
    checks,
    start,
    from: start,
    feedback: "",
  } as const;
  return candidateOf(spec, { tree, report: "", ending: "finished" }, ports);
}
