import { createAskUserTool } from "../../agent/tools/ask-user.ts";
import { withCustomTools } from "../../agent/tools/custom.ts";
import { AGENT_TOOLS } from "../../agent/tools/index.ts";
import { createSuggestGoalTool } from "../../agent/tools/suggest-goal.ts";
import type { AttemptPorts } from "../../attempt/ports.ts";
import type { SubtaskSpec } from "../../attempt/spec.ts";
import { rankTeams } from "../../attempt/teams/route.ts";
import { type Team, withShippedTeams } from "../../base/config/teams.ts";
import { loadExtensions } from "../../base/extensions/load.ts";
import type { Check } from "../../checks/check.ts";
import { createMeasuringCheck } from "../../checks/select-checks.ts";
import { type Goal, getTaskText, isChained, type MetricRequest } from "../../state/queue/goal.ts";
import { listGoalNotes } from "../../state/queue/read.ts";
import type { Store } from "../../state/store/store.ts";
import { readTeamRecord } from "../../state/trace/team-records.ts";
import { requireTrustedScripts } from "../goal-hooks.ts";
import type { LeasedGoal } from "../leased-goal.ts";
import { createAskPort } from "../ports/ask.ts";
import type { GoalWriter } from "../ports/goal-writer.ts";
import { openMcpServers } from "../ports/mcp-servers.ts";
import type { RemoteExecution } from "../ports/remote.ts";
import { createToolGate } from "../ports/tool-gate.ts";
import { type GoalCaches, openGoalCaches } from "../reuse/caches.ts";
import { createReplyCache } from "../reuse/replies.ts";
import { describeBackground } from "./background.ts";
import { type CheckContext, createCheckContext } from "./check-context.ts";
import { deferBaselines } from "./deferred-baseline.ts";
import { createDependencyGate } from "./dependency-gate.ts";
import { readHistorySecrets } from "./project-secrets.ts";

/** What a series of attempts works on: the whole goal, or one subtask. */
export interface RunScope {
  /** The prefix of its checkpoint keys and attempt keys. It is empty for the whole goal. */
  key: string;
  /** 0 for the whole goal, 1 for a subtask, 2 for a subtask of a subtask. */
  depth: number;
  /** The teams that fit the work, best first. */
  teams: Team[];
  /** The tree that the first attempt starts from, and the feedback that it gets. */
  from: string;
  feedback: string;
  subtask?: SubtaskSpec;
}

/** A goal that is set up and ready for attempts. A subtask's run differs only in `scope` and `ports.checkpoints`. */
export interface GoalRun {
  goal: Goal;
  scope: RunScope;
  /** What earlier goals and a pull request add to the goal's text. */
  background: string | undefined;
  context: CheckContext;
  /** Set for a goal with a number. */
  metric: (MetricRequest & { check: Check }) | undefined;
  /** What attempts are handed. Here, on the daemon's machine, notes can be read synchronously. */
  ports: Omit<AttemptPorts, "notes"> & { notes(): string[] };
  /** Write to it only inside `writer.write`, which checks the lease. */
  store: Store;
  writer: GoalWriter;
  /** Undefined when the goal runs without caches. */
  caches: GoalCaches | undefined;
  /** Undefined without a fleet. */
  remote: RemoteExecution | undefined;
  /** Stops the goal's MCP servers. */
  close(): Promise<void>;
}

/** When the goal's time runs out, a fix that is already on disk gets this much longer to be validated. */
const VALIDATION_GRACE_MS = 2 * 60_000;

export async function prepareGoalRun(leasedGoal: LeasedGoal, writer: GoalWriter, folder: string): Promise<GoalRun> {
  const { goal, store, paths, secrets, spares, cap, signal } = leasedGoal;
  const { request, round, settings } = goal.spec;
  const { record, redact, addSecrets, checkpoints, clock } = writer;
  const deadline = AbortSignal.any([signal, clock.deadline()]);

  requireTrustedScripts(goal, paths);
  const extensions = await loadExtensions(settings.modules, leasedGoal.extensions, deadline);
  const gate = createToolGate(leasedGoal, writer);
  const dependencyGate = createDependencyGate({ store, goalId: goal.id, permissions: gate.permissions, ask: gate });
  const remote = leasedGoal.createRemote?.(leasedGoal, writer, dependencyGate);
  const whole = await createCheckContext(
    { ...goal.spec, text: getTaskText(goal), isChained: isChained(goal) },
    {
      store,
      paths,
      secrets,
      spares,
      folder,
      remote,
      dependencyGate,
      record,
      redact,
      addSecrets,
      write: writer.write,
      owner: `${goal.id} ${goal.createdAt} ${round}`,
      // A retry skips cached check results: the user has usually fixed something outside the cache key, such as a service.
      mayReuseBaseline: request.cache && round === 0,
      signals: { start: deadline, change: AbortSignal.any([signal, clock.deadline(VALIDATION_GRACE_MS)]) },
    },
  );
  // This comes before the baseline, because two runs can be compared only if both were masked in the same way.
  addSecrets(await readHistorySecrets(whole.workspaceConfig, deadline));
  // Nothing may run beside a measurement.
  const context = request.metric ? whole : deferBaselines(whole);
  const teams = await withShippedTeams(goal.spec.teams);
  const routed = routeGoal({ goal, store, writer }, teams, context.checks);

  const notes = () => listGoalNotes(store, goal.id);
  const servers = openMcpServers(leasedGoal, writer, deadline);
  const listSuggestions = () => writer.result().suggestions ?? [];
  const suggestGoalTool = createSuggestGoalTool({
    list: listSuggestions,
    add: (text) => writer.updateResult({ suggestions: [...new Set([...listSuggestions(), redact(text)])] }),
  });
  const builtInTools = [...AGENT_TOOLS, createAskUserTool({ goalId: goal.id, notes, checkpoints }), suggestGoalTool];
  const caches = openGoalCaches(store, goal, writer);
  const askWithCache = createReplyCache({ goal, store, writer, caches }, context.start);

  return {
    goal,
    scope: { key: "", depth: 0, teams: routed, from: goal.spec.revision?.tree ?? context.start, feedback: "" },
    background: describeBackground(store, goal),
    // A read-only team gives an answer and changes no file, so no check applies.
    context: routed[0]?.readOnly ? { ...context, checks: [], relatedChecks: [] } : context,
    metric: request.metric && {
      ...request.metric,
      check: await createMeasuringCheck(request.metric.command, context.checks, context.files),
    },
    ports: {
      ...context.ports,
      ask: createAskPort({ goal, store, writer, secrets, cap, remote, askWithCache, models: extensions.models }),
      gate,
      tools: async () => withCustomTools([...builtInTools, ...(await servers.tools())], extensions.tools),
      agents: { settings: settings.agents, secrets, addSecrets },
      extensions,
      teams,
      notes,
      checkpoints,
      record,
      redact,
      deadline,
    },
    store,
    writer,
    caches,
    remote,
    close: servers.close,
  };
}

/**
 * Returns the teams that fit the goal, best first. The choice is saved, because the teams' records change while a goal
 * runs. A goal is routed again only if all of its teams have been deleted.
 */
function routeGoal(
  { goal, store, writer }: Pick<GoalRun, "goal" | "store" | "writer">,
  teams: Team[],
  checks: Check[],
): Team[] {
  const { request } = goal.spec;
  const saved = writer.checkpoints("teams");
  const findTeams = (names: string[] = []) => names.flatMap((name) => teams.filter((team) => team.name === name));

  if (!findTeams(saved.steps.at(-1)).length && !request.run) {
    const isAimed = checks.some(({ role }) => role !== "watched") || Boolean(request.metric);
    const ranked = rankTeams(teams, { text: getTaskText(goal), request, isAimed }, (team) =>
      readTeamRecord(store, team),
    );
    saved.add(ranked.map(({ name }) => name));
  }
  return findTeams(saved.steps.at(-1) ?? ["coder"]);
}
