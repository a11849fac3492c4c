import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { type Candidate, createCandidate } from "../../attempt/validators/validator.ts";
import { scratchFolder } from "../../base/paths.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import { type CheckContext, type CheckContextSpec, createCheckContext } from "../../coordinator/setup/check-context.ts";
import { createDependencyGate } from "../../coordinator/setup/dependency-gate.ts";
import type { GoalConfig, GoalRequest } from "../../state/queue/goal.ts";
import type { Event } from "../../state/trace/event.ts";
import { createExtensibleRedactor } from "../../state/trace/redact.ts";
import type { Project } from "../../workspace/git/project.ts";
import { Repository } from "../../workspace/git/repository.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { readSecrets } from "../goals/goal-config.ts";
import { createRequest } from "../goals/request.ts";
import { confirmInstall } from "./install-consent.ts";
import { snapshotProject } from "./snapshot.ts";

/** Creates a temporary check context, so that `work` can run checks in this process without the daemon. */
export async function withCheckContext<Result>(
  app: App,
  caller: Caller,
  spec: CheckContextSpec &
    GoalConfig & {
      request: GoalRequest;
      /** The goal whose change is checked. Its approvals decide which added dependencies are installed. */
      goalId?: number;
      /** Whether to offer to install missing dependencies. */
      mayAsk?: boolean;
    },
  work: (checkContext: CheckContext) => Promise<Result>,
): Promise<Result> {
  const { paths, store } = app;
  const { signal } = caller;
  const { goalId } = spec;
  const secrets = readSecrets(paths, caller, spec);
  const owner = randomUUID();
  const folder = join(scratchFolder(paths), owner);

  try {
    const host = {
      paths,
      store,
      secrets,
      folder,
      owner,
      mayReuseBaseline: spec.request.cache,
      signals: { start: signal, change: signal },
      isUsersChange: !goalId,
      dependencyGate: goalId
        ? createDependencyGate({ store, goalId, permissions: spec.settings.permissions })
        : undefined,
      confirmInstall:
        spec.mayAsk && caller.confirm
          ? (offer: string) => confirmInstall(paths, caller, spec.project.root, offer)
          : undefined,
    };
    const redactor = createExtensibleRedactor(secrets);
    const record = (event: Event) => caller.watch?.(redactor.redact(event));
    return await work(await createCheckContext(spec, { ...host, record, write: store.write, ...redactor }));
  } finally {
    await removeFolder(folder);
  }
}

/** Like `withCheckContext`, for the project's current files and its own checks, without the cache. */
export async function withProjectChecks<Result>(
  app: App,
  caller: Caller,
  project: Project,
  config: GoalConfig,
  work: (checkContext: CheckContext) => Promise<Result>,
): Promise<Result> {
  const snapshot = await snapshotProject(app.paths, caller, new Repository(app.paths, project, caller.env.PATH));
  return withCheckContext(
    app,
    caller,
    { ...config, project, snapshot, mayAsk: true, text: "", request: createRequest({ cache: false }) },
    work,
  );
}

/** Wraps a tree as a candidate, so that validators can judge a change that no attempt produced. */
export function createCandidateFromTree(
  { start, checks, relatedChecks, ports }: CheckContext,
  tree: string,
  goal: Pick<Candidate["spec"], "text" | "request" | "notes" | "probeBudgetMs">,
): Promise<Candidate> {
  const spec = {
    ...goal,
    number: 1,
    round: 0,
    executor: "command",
    canInstall: false,
    checks,
    relatedChecks,
    start,
    from: start,
    feedback: "",
  } as const;
  return createCandidate(spec, { tree, report: "", ending: "finished" }, ports);
}
