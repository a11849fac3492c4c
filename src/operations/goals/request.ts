import { UserError } from "../../base/errors.ts";
import type { GoalRequest } from "../../state/queue/goal.ts";
import { type GoalOptions, pickLimits } from "./options.ts";

const DEFAULT_ROUNDS = 2;

export const toReviewFields = (review: boolean | undefined): Pick<GoalRequest, "review" | "skipReview"> => ({
  review: review === true,
  skipReview: review === false || undefined,
});

export function createRequest(options: GoalOptions): GoalRequest {
  if (options.run && options.executor)
    throw new UserError("--run and --executor both say what does the work. Give one of them.");

  const { until = [], check = [], allowEdit = [], network = false, cache = true, run, model, require } = options;
  return {
    until,
    check,
    metric: toMetricRequest(options),
    run,
    allowEdit,
    require,
    ...toReviewFields(options.review),
    cache,
    memory: options.memory ?? true,
    network,
    clean: options.clean,
    pr: options.untilMerged || options.pr,
    rounds: chooseRounds(options),
    mode: options.mode,
    executor: options.executor,
    team: options.team,
    label: options.label,
    tags: options.tag ?? [],
    plan: options.plan ?? "auto",
    model,
    limits: pickLimits(options),
  };
}

export function chooseRounds({ untilMerged, rounds }: Pick<GoalOptions, "untilMerged" | "rounds">): number | undefined {
  if (rounds && untilMerged === undefined) throw new UserError("--rounds limits --until-merged. Add that option too.");
  return untilMerged ? (rounds ?? DEFAULT_ROUNDS) : undefined;
}

function toMetricRequest({ minimize, maximize, target }: GoalOptions): GoalRequest["metric"] {
  if (minimize && maximize) throw new UserError("A goal has one number. Give either --minimize or --maximize.");
  const command = minimize ?? maximize;
  if (!command && target !== undefined)
    throw new UserError("--target needs --minimize or --maximize, to say what to measure.");
  return command ? { command, direction: minimize ? "minimize" : "maximize", target } : undefined;
}

/** The options that would give this request. */
export function toGoalOptions(request: GoalRequest): GoalOptions {
  const { metric, tags, limits, review, skipReview, rounds, granted, grantedAt, isFromAgent, issue, ...same } = request;
  return {
    ...same,
    ...limits,
    ...(metric && { [metric.direction]: metric.command, target: metric.target }),
    ...(rounds && { untilMerged: true, rounds }),
    tag: tags,
    review: skipReview ? false : review || undefined,
  };
}

/** Returns a request in which `given` replaces the options that it names, and those that exclude them. */
export function updateRequest(request: GoalRequest, given: GoalOptions): GoalRequest {
  const { granted, grantedAt, isFromAgent, issue } = request;
  const kept = {
    ...request,
    ...((given.run || given.executor) && { run: undefined, executor: undefined }),
    ...((given.minimize || given.maximize) && { metric: undefined }),
    ...(given.pr === false && { rounds: undefined }),
  };
  return { ...createRequest({ ...toGoalOptions(kept), ...given }), granted, grantedAt, isFromAgent, issue };
}
