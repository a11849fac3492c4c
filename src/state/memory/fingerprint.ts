import { digest } from "../../base/digest.ts";
import { extractTerms } from "../store/terms.ts";

/** The parts of a text that decide whether two learnings say the same. */
export interface TextFingerprint {
  /** A digest of what must agree exactly: negations, numbers, paths and identifiers, in order. */
  marks: string;
  terms: string[];
}

const NEGATIONS = `not no never none nor neither nothing cannot without avoid stop skip off only except unless instead
  rather не нет ни нельзя никогда без только кроме вместо nunca sin forbidden prohibited banned donts don'ts don’ts
  evita evitar evite eviten jamás prohibido избегать избегай избегайте запрещено`.split(/\s+/);
const NEGATION = new RegExp(
  `(?<![\\p{L}\\p{N}])(?:${NEGATIONS.join("|")}|\\p{L}+n['’]t|dont)(?![\\p{L}\\p{N}])|[不没别勿无非禁仅只]|避免`,
  "giu",
);

export const hasNegation = (text: string) => text.search(NEGATION) >= 0;

const WORD = /`[^`]+`|[\w@$~./\\:=<>!+*&|%-]+/g;
const IS_EXACT = /[\d_/\\@$=<>+*&|%]|^[-.!]\S|\w[.:]+\w|[a-z][A-Z]/;

/** How far to look for the word that a negation applies to. A bullet in a file can be far longer than a learning. */
const MAX_NEGATION_DISTANCE = 500;

/** The share of the longer text's terms that the shorter must have. */
const MIN_SHARED_TERMS = 0.8;

export function fingerprintText(given: string): TextFingerprint {
  const text = given.normalize("NFKC");

  // Each negation is paired with the next term, since "pnpm, never npm" differs from "npm, never pnpm".
  const negated = [...text.matchAll(NEGATION)].map(({ 0: word, index }) => {
    const [next = ""] = extractTerms(text.slice(index + word.length, index + MAX_NEGATION_DISTANCE));
    return `${/^(not|never|dont|cannot|.+n['’]t)$/i.test(word) ? "not" : word.toLowerCase()} ${next}`;
  });
  const exact = (text.match(WORD) ?? [])
    .flatMap((word) => word.replaceAll("`", "").split(" "))
    .map((word) => word.replace(/[.:!]+$/, ""))
    .filter((word) => IS_EXACT.test(word));

  const terms = extractTerms(text.replace(NEGATION, " "));
  return { marks: digest(JSON.stringify([negated, exact, terms.length ? "" : text.toLowerCase()]), 12), terms };
}

/**
 * Whether one list of terms is the other with a few added. Replacing or moving a term changes the statement, however
 * long the rest is: "lint before build" is not "build before lint".
 */
export function isSameStatement(a: string[], b: string[]): boolean {
  const [shorter, longer] = a.length <= b.length ? [a, b] : [b, a];
  if (shorter.length < longer.length * MIN_SHARED_TERMS) return false;

  let matched = 0;
  for (const term of longer) if (term === shorter[matched]) matched++;
  return matched === shorter.length;
}
