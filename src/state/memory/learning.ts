import { NotFoundError, UserError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import type { Store } from "../store/store.ts";

export const MAX_LEARNING_LENGTH = 500;
/** The limit for a learning's tags, and separately for its triggers. */
export const MAX_LABELS = 16;
export const MAX_LABEL_LENGTH = 200;

export const MEMORY_SCOPES = ["project", "team", "everywhere"] as const;
export type MemoryScope = (typeof MEMORY_SCOPES)[number];

export interface Learning {
  id: number;
  /** The learning's id in MEMORY.md, which is the same on every machine. */
  key: string;
  text: string;
  tags: string[];
  triggers: string[];
  scope: MemoryScope;
  /** The only project that it applies to, whatever its scope. Null once it is shared with all projects. */
  project: string | null;
  /** The only team that it applies to. Null unless its scope is `team`. */
  team: string | null;
  pinned: boolean;
  state: "unproven" | "proven" | "retired" | "candidate";
  source: "reflector" | "worker" | "user" | "import" | "improve";
  sourceGoalId: number | null;
  /** Set for a learning about tools or set-up. It is recalled only while the environment has this digest. */
  environment: string | null;
  version: number;
  createdAt: number;
  updatedAt: number;
}

export interface LearningDraft {
  text: string;
  tags?: string[];
  triggers?: string[];
  scope?: MemoryScope;
  /** The digest of the environment, if the learning is about that. */
  environment?: string | null;
  /** The id of a learning that this one contradicts. */
  replaces?: number;
}

type LearningRow = Omit<Learning, "tags" | "triggers" | "pinned"> & {
  tags: string;
  triggers: string;
  pinned: number;
};

const COLUMNS = `id, key, text, tags, triggers, scope, project, team, pinned, state, source,
  source_goal_id AS sourceGoalId, environment, version, created_at AS createdAt, updated_at AS updatedAt`;

/** `source` is the SQL after `FROM`. */
export const selectLearnings = (store: Store, source: string, ...values: unknown[]): Learning[] =>
  store
    .sql<LearningRow>(`SELECT ${COLUMNS} FROM ${source}`)
    .all(...values)
    .map((row) => ({
      ...row,
      tags: JSON.parse(row.tags),
      triggers: JSON.parse(row.triggers),
      pinned: row.pinned === 1,
    }));

export const findLearning = (store: Store, id: number): Learning | undefined =>
  selectLearnings(store, "learnings WHERE id = ?", id)[0];

export function requireLearning(store: Store, id: number, asGiven: string | number = id): Learning {
  const learning = findLearning(store, id);
  if (!learning)
    throw new NotFoundError(`There is no learning ${asGiven}.`, [nextStep("To see the ids", "listLearnings")]);
  return learning;
}

export const isRecallable = ({ state }: Learning) => state === "unproven" || state === "proven";

export const collapseWhitespace = (text: string) => text.replace(/[\s\p{Cc}]+/gu, " ").trim();

export function parseLearningText(given: string): string {
  const text = collapseWhitespace(given);
  if (!/[\p{L}\p{N}]/u.test(text)) throw new UserError("A learning needs some words.");
  if (text.length > MAX_LEARNING_LENGTH) {
    throw new UserError(
      `A learning has at most ${MAX_LEARNING_LENGTH} characters, and this has ${text.length}. Shorten it, or split it in two.`,
    );
  }
  return text;
}

export function normalizeTriggers(labels: string[] = []): string[] {
  const usable = labels.map(collapseWhitespace).filter((label) => label && label.length <= MAX_LABEL_LENGTH);
  return [...new Set(usable)].slice(0, MAX_LABELS);
}

export const normalizeTags = (tags: string[] = []) => normalizeTriggers(tags.map((tag) => tag.toLowerCase()));
