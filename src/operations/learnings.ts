import { projectSettings } from "../config/settings.ts";
import { counted, isoTime, parseChoice, parseCount } from "../config/units.ts";
import { UserError } from "../config/user-error.ts";
import { trialRecordOf } from "../memory/evidence-records.ts";
import { recordOf } from "../memory/exposures.ts";
import { countKept, forget } from "../memory/forget.ts";
import { learn } from "../memory/learn.ts";
import {
  isRecallable,
  type Learning,
  LONGEST_LABEL,
  MOST_LABELS,
  requireLearning,
  SCOPES,
} from "../memory/learning.ts";
import { recall } from "../memory/recall.ts";
import { searchLearnings } from "../memory/search.ts";
import { historyOf, revise, rollBack } from "../memory/versions.ts";
import { findProject } from "../workspace/project.ts";
import { type Caller, parseId } from "./caller.ts";
import { circumstancesOf } from "./circumstances.ts";
import { withoutKeys } from "./submit.ts";

type Id = string | number;

/** What a person can say about a learning. */
export interface Wording {
  text?: string;
  tags?: string[];
  triggers?: string[];
  scope?: string;
  team?: string;
}

export type LearningView = ReturnType<typeof viewOfLearning>;
export type LearningDetail = ReturnType<typeof showLearning>;

const LISTED_BY_DEFAULT = 50;

export function viewOfLearning({ store }: Caller, learning: Learning) {
  const { id, createdAt, updatedAt } = learning;
  const records = { record: recordOf(store, id), trials: trialRecordOf(store, learning) };
  return { ...learning, createdAt: isoTime(createdAt), updatedAt: isoTime(updatedAt), ...records };
}

const lookUp = ({ store }: Caller, id: Id) => requireLearning(store, parseId(id), id);
const rootOf = async ({ folder, env }: Caller) => (await findProject(folder, env)).root;

export async function listLearnings(
  caller: Caller,
  { query = "", all, limit = LISTED_BY_DEFAULT }: { query?: string; all?: boolean; limit?: string | number } = {},
): Promise<LearningView[]> {
  const most = parseCount(limit);
  const found = searchLearnings(caller.store, all ? null : await rootOf(caller), query.trim(), most + 1);
  if (found.length > most) caller.warn(`There are more than ${most}. Raise --limit, or search with a few words.`);
  return found.slice(0, most).map((learning) => viewOfLearning(caller, learning));
}

export function showLearning(caller: Caller, id: Id) {
  const learning = lookUp(caller, id);
  const history = historyOf(caller.store, learning.id).map(({ time, ...version }) => ({
    ...version,
    createdAt: isoTime(time),
  }));
  return { ...viewOfLearning(caller, learning), history };
}

/** Checks what a person gave, and masks any key in it. */
async function accept(caller: Caller, { text, tags, triggers, team, scope: asked = team && "team" }: Wording) {
  const scope = asked === undefined ? undefined : parseChoice(asked, SCOPES);
  if (team && scope !== "team") throw new UserError(`--team goes with the scope \`team\`, not with \`${scope}\`.`);
  if ([tags, triggers].some((labels = []) => labels.length > MOST_LABELS || labels.some(isTooLong))) {
    throw new UserError(
      `A learning has at most ${MOST_LABELS} tags and ${MOST_LABELS} triggers, of ${LONGEST_LABEL} characters each.`,
    );
  }

  const project = await rootOf(caller);
  const circumstances = await circumstancesOf(caller, project, { limits: {}, team });
  const mask = (value: string) => withoutKeys(caller, circumstances, value);
  const wording = { text: text && mask(text), tags: tags?.map(mask), triggers: triggers?.map(mask), scope, team };
  return { project, wording, memory: circumstances.settings.memory };
}

const isTooLong = (label: string) => label.length > LONGEST_LABEL;

export async function addLearning(caller: Caller, given: Wording & { text: string; pinned?: boolean }) {
  const { project, wording, memory } = await accept(caller, given);
  const { text = "", team = null } = wording;
  if (wording.scope === "team" && !team) throw new UserError("The scope `team` needs a team. Name one with --team.");

  const origin = { project, team, source: "user", sourceGoalId: null } as const;
  const learned = learn(caller.store, { ...wording, text }, origin, memory.limit);
  if (!learned) throw new Error("A learning from the user was refused.");

  const { learning, isNew } = learned;
  warnIfFull(caller, learning.project, memory.limit);
  return {
    ...(given.pinned ? await pinLearning(caller, learning.id, true) : viewOfLearning(caller, learning)),
    created: isNew,
  };
}

export function warnIfFull({ store, warn }: Caller, project: string | null, limit: number): void {
  const kept = countKept(store, project);
  if (kept <= limit) return;
  warn(
    `You wrote or pinned ${counted(kept, "learning")}, and memory.limit is ${limit}. Yours all stay, but what goals learn has no room. Forget some, or raise the limit.`,
  );
}

export async function editLearning(caller: Caller, id: Id, given: Wording): Promise<LearningView> {
  const learning = lookUp(caller, id);
  if (Object.values(given).every((value) => value === undefined))
    throw new UserError(`Give new text, --tag, --trigger, --scope or --team, as in: goal learnings edit ${id} "…"`);

  const { project, wording } = await accept(caller, given);
  const narrowed = wording.scope === "project" && { project: learning.project ?? project };
  return viewOfLearning(caller, revise(caller.store, learning.id, { ...wording, ...narrowed }, "edited"));
}

export async function pinLearning(caller: Caller, id: Id, pinned: boolean): Promise<LearningView> {
  const { store, paths, warn } = caller;
  const known = lookUp(caller, id);
  const project = known.project ?? (await rootOf(caller));
  const { tokens } = (await projectSettings(paths, project, () => {})).memory;

  const learning = revise(store, known.id, { pinned }, pinned ? "pinned" : "unpinned");
  const recalled = recall(store, { project, team: learning.team, text: "", tags: [], triggers: [] }, tokens);
  if (pinned && !recalled.some((each) => each.id === learning.id)) {
    warn(
      isRecallable(learning)
        ? `It does not fit in memory.tokens (${tokens}), so it will not be recalled. Unpin another, or raise that.`
        : `Its state is \`${learning.state}\`, so it will not be recalled. Adding its text by hand puts it to use.`,
    );
  }
  return viewOfLearning(caller, learning);
}

export function forgetLearning(caller: Caller, id: Id): LearningView {
  const learning = lookUp(caller, id);
  const view = viewOfLearning(caller, learning);
  forget(caller.store, learning);
  return view;
}

export const rollBackLearning = (caller: Caller, id: Id) =>
  viewOfLearning(caller, rollBack(caller.store, lookUp(caller, id).id));
