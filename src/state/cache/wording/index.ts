import { type Language, languageOf } from "./languages.ts";
import { isRearranged } from "./order.ts";
import { phrasesOf } from "./phrases.ts";
import { type Piece, piecesOf } from "./pieces.ts";
import { rewritten, termsOf } from "./terms.ts";
import { wordsOf } from "./words.ts";

type Goal = { pieces: Piece[]; language: Language };

/** Rules and moves are for a sentence or two. A longer text must agree in order, which keeps the time linear. */
const MOST_PIECES_REARRANGED = 80;

/** Whether one goal merely rewords the other, so that its plan can be reused. When in doubt, it does not. */
export function isSameGoal(a: string, b: string): boolean {
  if (a === b) return true;

  // Ties in the alignment must fall the same way whichever goal comes first.
  const [first, second] = a < b ? [goalOf(a), goalOf(b)] : [goalOf(b), goalOf(a)];
  const meaning = meaningOf(first);
  if (meaning === "") return false;
  if (meaning === meaningOf(second)) return true;

  const { language } = first;
  if (language !== second.language || isLong(first) || isLong(second)) return false;
  return isRearranged(wordsOf(first.pieces, language), wordsOf(second.pieces, language), language);
}

function goalOf(text: string): Goal {
  const pieces = piecesOf(text);
  return { pieces, language: languageOf(pieces) };
}

const isLong = ({ pieces }: Goal) => pieces.length > MOST_PIECES_REARRANGED;

function meaningOf(goal: Goal): string {
  const terms = termsOf(phrasesOf(goal.pieces, goal.language), goal.language);
  const meaning = terms.map((term) => `${term.meaning} `).join("");

  return isLong(goal) ? meaning : rewritten(meaning, goal.language.rules);
}
