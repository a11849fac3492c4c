import { loadProjectSettings } from "../../base/config/settings.ts";
import { UserError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import { parseChoice, parseCount } from "../../base/parse-units.ts";
import type { Paths } from "../../base/paths.ts";
import { formatCount, toIsoTime } from "../../base/units.ts";
import { findExperiment } from "../../state/memory/experiments.ts";
import { countExposures } from "../../state/memory/exposures.ts";
import { countProtectedLearnings, deleteAndTombstone } from "../../state/memory/forget.ts";
import { addOrMergeLearning } from "../../state/memory/learn.ts";
import {
  isRecallable,
  type Learning,
  MAX_LABEL_LENGTH,
  MAX_LABELS,
  MEMORY_SCOPES,
  requireLearning,
} from "../../state/memory/learning.ts";
import { recallLearnings } from "../../state/memory/recall.ts";
import { searchLearnings } from "../../state/memory/search.ts";
import { listLearningVersions, restorePreviousVersion, reviseLearning } from "../../state/memory/versions.ts";
import type { Store } from "../../state/store/store.ts";
import { findProject } from "../../workspace/git/project.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { loadGoalConfig } from "../goals/goal-config.ts";
import { parseId } from "../goals/lookup.ts";
import { maskKeys } from "../goals/text.ts";
import { findProjectRoot } from "../project/root.ts";

type Id = string | number;

/** The fields of a learning that the user can set. */
export interface LearningInput {
  text?: string;
  tags?: string[];
  triggers?: string[];
  scope?: string;
  team?: string;
}

export type LearningView = ReturnType<typeof toLearningView>;
export type LearningDetail = ReturnType<typeof showLearning>;

const DEFAULT_LIST_LIMIT = 50;

export function toLearningView(store: Store, learning: Learning) {
  const { id, createdAt, updatedAt } = learning;
  const records = { record: countExposures(store, id), trials: findExperiment(store, learning) };
  return { ...learning, createdAt: toIsoTime(createdAt), updatedAt: toIsoTime(updatedAt), ...records };
}

const lookUpLearning = (store: Store, id: Id) => requireLearning(store, parseId(id), id);
export async function listLearnings(
  store: Store,
  caller: Caller,
  { query = "", all, limit = DEFAULT_LIST_LIMIT }: { query?: string; all?: boolean; limit?: string | number } = {},
): Promise<LearningView[]> {
  const max = parseCount(limit);
  const found = searchLearnings(store, all ? null : await findProjectRoot(store, caller), query.trim(), max + 1);
  if (found.length > max) caller.warn(`There are more than ${max}. Raise --limit, or search with a few words.`);
  return found.slice(0, max).map((learning) => toLearningView(store, learning));
}

export function showLearning(store: Store, id: Id) {
  const learning = lookUpLearning(store, id);
  const history = listLearningVersions(store, learning.id).map(({ time, ...version }) => ({
    ...version,
    createdAt: toIsoTime(time),
  }));
  return { ...toLearningView(store, learning), history };
}

/** Validates the user's input, and masks any key in it. */
async function parseLearningInput(
  paths: Paths,
  caller: Caller,
  { text, tags, triggers, team, scope: givenScope = team && "team" }: LearningInput,
) {
  const scope = givenScope === undefined ? undefined : parseChoice(givenScope, MEMORY_SCOPES);
  if (team && scope !== "team") throw new UserError(`--team goes with the scope \`team\`, not with \`${scope}\`.`);
  if ([tags, triggers].some((labels = []) => labels.length > MAX_LABELS || labels.some(isTooLong))) {
    throw new UserError(
      `A learning has at most ${MAX_LABELS} tags and ${MAX_LABELS} triggers, of ${MAX_LABEL_LENGTH} characters each.`,
    );
  }

  const project = (await findProject(caller.folder, caller.env)).root;
  const config = await loadGoalConfig(paths, caller, project, { limits: {}, team });
  const mask = (value: string) => maskKeys(paths, caller, config, value);
  const fields = { text: text && mask(text), tags: tags?.map(mask), triggers: triggers?.map(mask), scope, team };
  return { project, fields, memory: config.settings.memory };
}

const isTooLong = (label: string) => label.length > MAX_LABEL_LENGTH;

export async function addLearning(app: App, caller: Caller, given: LearningInput & { text: string; pinned?: boolean }) {
  const { project, fields, memory } = await parseLearningInput(app.paths, caller, given);
  const { text = "", team = null } = fields;
  if (fields.scope === "team" && !team) throw new UserError("The scope `team` needs a team. Name one with --team.");

  const origin = { project, team, source: "user", sourceGoalId: null } as const;
  const learned = addOrMergeLearning(app.store, { ...fields, text }, origin, memory.limit);
  if (!learned) throw new Error("A learning from the user was refused.");

  const { learning, isNew } = learned;
  warnIfFull(app.store, caller, learning.project, memory.limit);
  return {
    ...(given.pinned ? await pinLearning(app, caller, learning.id, true) : toLearningView(app.store, learning)),
    created: isNew,
  };
}

export function warnIfFull(store: Store, { warn }: Caller, project: string | null, limit: number): void {
  const kept = countProtectedLearnings(store, project);
  if (kept <= limit) return;
  warn(
    `You wrote or pinned ${formatCount(kept, "learning")}, and memory.limit is ${limit}. Yours all stay, but what goals learn has no room. Forget some, or raise the limit.`,
  );
}

export async function editLearning(app: App, caller: Caller, id: Id, given: LearningInput): Promise<LearningView> {
  const learning = lookUpLearning(app.store, id);
  if (Object.values(given).every((value) => value === undefined))
    throw new UserError("Give new text, --tag, --trigger, --scope or --team.", [
      nextStep("To change its text", "editLearning", `${id} "<text>"`),
    ]);

  const { project, fields } = await parseLearningInput(app.paths, caller, given);
  const narrowed = fields.scope === "project" && { project: learning.project ?? project };
  return toLearningView(app.store, reviseLearning(app.store, learning.id, { ...fields, ...narrowed }, "edited"));
}

export async function pinLearning(app: App, caller: Caller, id: Id, pinned: boolean): Promise<LearningView> {
  const { paths, store } = app;
  const { warn } = caller;
  const known = lookUpLearning(store, id);
  const project = known.project ?? (await findProject(caller.folder, caller.env)).root;
  const { tokens } = (await loadProjectSettings(paths, project, () => {})).memory;

  const learning = reviseLearning(store, known.id, { pinned }, pinned ? "pinned" : "unpinned");
  const recalled = recallLearnings(store, { project, team: learning.team, text: "", tags: [], triggers: [] }, tokens);
  if (pinned && !recalled.some((each) => each.id === learning.id)) {
    warn(
      isRecallable(learning)
        ? `It does not fit in memory.tokens (${tokens}), so it will not be recalled. Unpin another, or raise that.`
        : `Its state is \`${learning.state}\`, so it will not be recalled. Adding its text by hand puts it to use.`,
    );
  }
  return toLearningView(store, learning);
}

export function forgetLearning(store: Store, id: Id): LearningView {
  const learning = lookUpLearning(store, id);
  const view = toLearningView(store, learning);
  deleteAndTombstone(store, learning);
  return view;
}

export const rollBackLearning = (store: Store, id: Id) =>
  toLearningView(store, restorePreviousVersion(store, lookUpLearning(store, id).id));
