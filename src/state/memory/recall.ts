import { estimateTextTokens } from "../../models/tokens.ts";
import type { Store } from "../store/store.ts";
import { extractTerms } from "../store/terms.ts";
import { findLearning, isRecallable, type Learning, selectLearnings } from "./learning.ts";
import { findByCues, findByTerms, indexLearning, toAudience } from "./recall-index.ts";
import { minRelevantWeight, weighTerm } from "./relevance.ts";
import { containsTrigger, listCues, listTriggers, normalizeForMatching, toTagCue } from "./triggers.ts";

export interface RecallQuery {
  project: string;
  team: string | null;
  text: string;
  tags: string[];
  /** The error codes, paths and commands of the work at hand. */
  triggers: string[];
  /** The digest of the goal's environment. Learnings about another environment are left out. */
  environment?: string;
}

const MAX_UNPINNED = 3;
/** More learnings than this cannot fit in a usual budget. */
const MAX_SHOWN_WHOLE = 100;

// A goal's text can include a whole log, so only its start is scanned for triggers and searched for words.
const MAX_SCANNED_LENGTH = 2000;
const MAX_SEARCHED_LENGTH = 600;
const MAX_TERMS = 24;

/** The pinned learnings, and then all of the project's if they fit in this many tokens, or else the most relevant. */
export function recallLearnings(store: Store, query: RecallQuery, tokens: number): Learning[] {
  const audiences = listAudiences(store, query);
  if (!audiences.length) return [];

  let tokensLeft = tokens;
  const takeIfItFits = ({ text }: Learning) => {
    const fits = estimateTextTokens(text) <= tokensLeft;
    if (fits) tokensLeft -= estimateTextTokens(text);
    return fits;
  };

  const pinned = listPinned(store, audiences).filter(takeIfItFits);
  const fitsEnvironment = ({ environment }: Learning) => !environment || environment === query.environment;
  const listed = listOwn(store, query);
  const own = listed.filter(fitsEnvironment);
  const doAllFit =
    listed.length < MAX_SHOWN_WHOLE && own.reduce((sum, { text }) => sum + estimateTextTokens(text), 0) <= tokensLeft;
  const whole = doAllFit ? own.filter(takeIfItFits) : [];

  const relevant = listRelevant(store, audiences, query).filter(
    (learning) => fitsEnvironment(learning) && !whole.some(({ id }) => id === learning.id),
  );
  return [...pinned, ...whole, ...relevant.filter(takeIfItFits).slice(0, MAX_UNPINNED)];
}

/** The queries that recall a learning, or that would if it were not retired or a candidate. */
export function findQueriesThatRecall(store: Store, id: number, queries: RecallQuery[], tokens: number): RecallQuery[] {
  const findQueries = () =>
    queries.filter((query) => recallLearnings(store, query, tokens).some((found) => found.id === id));

  return store.write(() => {
    const learning = findLearning(store, id);
    if (!learning || isRecallable(learning)) return findQueries();

    // The learning is indexed only within this transaction, so no goal can recall it.
    indexLearning(store, { ...learning, state: "unproven" });
    const found = findQueries();
    indexLearning(store, learning);
    return found;
  });
}

/** The audiences that include this project and team, and that have any learnings. */
function listAudiences(store: Store, { project, team }: Pick<RecallQuery, "project" | "team">): string[] {
  const all = [project, null].flatMap((each) => [toAudience(each, null), toAudience(each, team)]);
  return [...new Set(all)].filter((audience) => store.sql("SELECT 1 FROM learnings WHERE audience = ?").get(audience));
}

/** Oldest first, so that a new pin does not change the start of a prompt. */
function listPinned(store: Store, audiences: string[]): Learning[] {
  const select = (audience: string) => selectLearnings(store, "learnings WHERE audience = ? AND pinned = 1", audience);
  return audiences.flatMap(select).sort((a, b) => a.id - b.id);
}

/** The project's learnings that are not pinned, oldest first. A list that reaches the limit may be incomplete. */
function listOwn(store: Store, { project, team }: RecallQuery): Learning[] {
  const source = "learnings WHERE audience IN (?, ?) AND pinned = 0 LIMIT ?";
  const audiences = [toAudience(project, null), toAudience(project, team)];
  return selectLearnings(store, source, ...audiences, MAX_SHOWN_WHOLE).sort((a, b) => a.id - b.id);
}

/** Ordered by shared triggers, then shared tags, then text. */
function listRelevant(store: Store, audiences: string[], query: RecallQuery): Learning[] {
  const text = query.text.slice(0, MAX_SCANNED_LENGTH);
  const terms = new Set([...new Set(extractTerms(text.slice(0, MAX_SEARCHED_LENGTH)))].slice(0, MAX_TERMS));
  const tags = query.tags.map((tag) => tag.toLowerCase());
  const scanned = normalizeForMatching(
    `${text}\n${[...new Set(query.triggers)].join("\n").slice(0, MAX_SCANNED_LENGTH)}`,
  );

  const cues = [...listCues(scanned), ...tags.map(toTagCue)];
  const { ids, ranks, frequencies } = findByTerms(store, audiences, [...terms]);
  const found = new Set([...ids, ...audiences.flatMap((audience) => findByCues(store, audience, cues))]);
  const source = "learnings WHERE id IN (SELECT value FROM json_each(?))";
  const readTerms = store.sql<string>("SELECT terms FROM learnings WHERE id = ?").pluck();

  const matches = selectLearnings(store, source, JSON.stringify([...found])).map((learning) => {
    const shared = new Set(
      readTerms
        .get(learning.id)
        ?.split(" ")
        .filter((term) => terms.has(term)),
    );
    return {
      learning,
      triggers: listTriggers(learning).filter((trigger) => containsTrigger(scanned, trigger)).length,
      tags: learning.tags.filter((tag) => tags.includes(tag)).length,
      rank: ranks.get(learning.id) ?? 0,
      weight: [...shared].reduce((sum, term) => sum + weighTerm(term, frequencies.get(term) ?? 0), 0),
      isProven: Number(learning.state === "proven"),
    };
  });

  return matches
    .filter(({ triggers, tags, weight }) => triggers || tags || weight >= minRelevantWeight(terms.size))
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
