import { estimateTextTokens } from "../../models/tokens.ts";
import type { Store } from "../store/store.ts";
import { extractTerms } from "../store/terms.ts";
import { matchCues, matchText } from "./candidates.ts";
import { audienceOf } from "./indexes.ts";
import { LEARNING_COLUMNS, type Learning, type LearningRow, toLearning } from "./learning.ts";
import { enoughWeight, weightOf } from "./relevance.ts";
import { containsTrigger, cueOfTag, cuesIn, listTriggers, normalizeForMatching } from "./triggers.ts";

export interface RecallQuery {
  project: string;
  team: string | null;
  text: string;
  tags: string[];
  /** The error codes, paths and commands of the work at hand. */
  triggers: string[];
}

const MAX_UNPINNED = 3;

// A goal can hold a whole log, and says what it is about at its start.
const LONGEST_READ = 2000;
const LONGEST_STEMMED = 600;
const MOST_TERMS = 24;

/** The pinned learnings and then the most relevant others, as far as they fit in this many tokens. */
export function recallLearnings(store: Store, query: RecallQuery, tokens: number): Learning[] {
  const audiences = audiencesOf(store, query);
  if (!audiences.length) return [];

  let room = tokens;
  const takeIfItFits = ({ text }: Learning) => {
    const fits = estimateTextTokens(text) <= room;
    if (fits) room -= estimateTextTokens(text);
    return fits;
  };

  const pinned = pinnedFor(store, query).filter(takeIfItFits);
  const others = relevantTo(store, audiences, query).filter(takeIfItFits);
  return [...pinned, ...others.slice(0, MAX_UNPINNED)];
}

/** Of the four that a project and a team belong to, those that have any learnings. */
function audiencesOf(store: Store, { project, team }: Pick<RecallQuery, "project" | "team">): string[] {
  const all = [project, null].flatMap((each) => [audienceOf(each, null), audienceOf(each, team)]);
  return [...new Set(all)].filter((audience) => store.sql("SELECT 1 FROM learnings WHERE audience = ?").get(audience));
}

/** Oldest first, so that a new pin does not change the start of a prompt. */
function pinnedFor(store: Store, reader: Pick<RecallQuery, "project" | "team">): Learning[] {
  const pinned = store.sql<LearningRow>(`SELECT ${LEARNING_COLUMNS} FROM learnings WHERE audience = ? AND pinned = 1`);
  return audiencesOf(store, reader)
    .flatMap((audience) => pinned.all(audience).map(toLearning))
    .sort((a, b) => a.id - b.id);
}

function relevantTo(store: Store, audiences: string[], query: RecallQuery): Learning[] {
  const text = query.text.slice(0, LONGEST_READ);
  const terms = new Set([...new Set(extractTerms(text.slice(0, LONGEST_STEMMED)))].slice(0, MOST_TERMS));
  const tags = query.tags.map((tag) => tag.toLowerCase());
  const situation = normalizeForMatching(`${text}\n${[...new Set(query.triggers)].join("\n").slice(0, LONGEST_READ)}`);

  const cues = [...cuesIn(situation), ...tags.map(cueOfTag)];
  const { ids, ranks, holders } = matchText(store, audiences, [...terms]);
  const found = new Set([...ids, ...audiences.flatMap((audience) => matchCues(store, audience, cues))]);
  const rows = store
    .sql<LearningRow & { terms: string }>(
      `SELECT ${LEARNING_COLUMNS}, terms FROM learnings WHERE id IN (SELECT value FROM json_each(?))`,
    )
    .all(JSON.stringify([...found]));

  const matches = rows.map(({ terms: own, ...row }) => {
    const learning = toLearning(row);
    const shared = new Set(own.split(" ").filter((term) => terms.has(term)));
    return {
      learning,
      triggers: listTriggers(learning).filter((trigger) => containsTrigger(situation, trigger)).length,
      tags: learning.tags.filter((tag) => tags.includes(tag)).length,
      rank: ranks.get(learning.id) ?? 0,
      weight: [...shared].reduce((sum, term) => sum + weightOf(term, holders.get(term) ?? 0), 0),
      isProven: Number(learning.state === "proven"),
    };
  });

  return matches
    .filter(({ triggers, tags, weight }) => triggers || tags || weight >= enoughWeight(terms.size))
    .sort(
      (a, b) =>
        b.triggers - a.triggers ||
        b.tags - a.tags ||
        a.rank - b.rank ||
        b.weight - a.weight ||
        b.isProven - a.isProven ||
        b.learning.id - a.learning.id,
    )
    .map(({ learning }) => learning);
}
