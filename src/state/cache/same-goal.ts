// Word overlap cannot tell "fix bug in a.ts" from "fix bug in b.ts", so two goals must agree word for word and in order.
// Only the filler and synonyms below may differ. The lists cover English, Spanish, Russian and Chinese.

/** A pattern for any of these phrases, up to the end of a word. Chinese words may end after any character. */
const anyOf = (...phrases: string[]) => `(?:${phrases.join("|")})(?:(?<=\\p{sc=Han})|(?=[\\s,!]|$))`;

const GREETING = anyOf(
  "please|hi|hey|ok|okay|now|let's|go ahead and|(?:can|could|would) you|I (?:need|want) you to",
  "por favor|hola|oye|bueno|ahora|cuando puedas",
  "пожалуйста|привет|слушай|теперь|будь добр",
  "请(?![求假])|麻烦你?|能不能|帮我|帮忙",
);
const THANKS = anyOf("please|thanks|thank you", "por favor|gracias", "пожалуйста|спасибо", "谢谢");

const OPENING_FILLER = new RegExp(`^(?:${GREETING}[\\s,!，！]*)+`, "iu");
/** A full stop after a space is an argument, as in "git add .", and stays. */
const FINAL_PUNCTUATION = /(?<![\s.])吧?[.!?。！？]$|吧$/;
/** Thanks need punctuation before them, or "make the page say thanks" would lose its object. */
const CLOSING_FILLER = new RegExp(`(?:[,.!?] ¡?|[，。！？])${THANKS}$`, "iu");
/** Before a preposition, "the" is the word itself, as in "strip the from titles". */
const INNER_FILLER = /(?<= )the (?!(?:from|to|in|with|at|of|and|or) )(?:file (?=\S+\.\w))?|, пожалуйста,|一下/g;

/** A capital may mark a name, as in "Config class needs tests". Before an article or in Cyrillic it starts a verb. */
const CAPITALIZED_VERB = /^\p{Lu}\p{Ll}+(?= (?:the|an?|all|el|la|los|las|una?) )|^\p{sc=Cyrillic}/u;

/** Verbs are folded only as the first word. Elsewhere they may be names, as in "rename remove to delete". */
const VERB_SYNONYMS = Object.entries({
  fix: anyOf("fix|repair", "arregla|corrige|soluciona", "исправь|почини", "修复|修正"),
  add: anyOf("add", "añade|agrega", "добавь", "添加|新增"),
  remove: anyOf("remove|delete", "elimina|borra", "удали|убери", "删除|移除|删掉"),
  update: anyOf("update|bump"),
  show: anyOf("show|display"),
  investigate: anyOf("investigate|look into|figure out|find out", "выясни|разберись"),
}).map(([verb, synonyms]) => ({ verb, pattern: new RegExp(`^${synonyms} ?`, "iu") }));

const BUG_SYNONYMS = /(?<=^fix (?:el )?)(?:issue|problem|fallo|ошибку|баг)(?= (?:in|with|en|del?|в) )/;

/** Quoted text and code must agree exactly, so inner filler is dropped only before the first quote or line break. */
const LEADING_PROSE = /^[^`"'“‘«「\n]*/;

/** Whether one goal only rewords the other, so that its plan can be reused. */
export const isSameGoal = (a: string, b: string) => normalizeGoal(a) === normalizeGoal(b);

function normalizeGoal(text: string): string {
  const withoutFiller = text
    .normalize("NFC")
    .trim()
    .replace(OPENING_FILLER, "")
    .replace(FINAL_PUNCTUATION, "")
    .replace(CLOSING_FILLER, "")
    .replace(CAPITALIZED_VERB, (verb) => verb.toLowerCase())
    .replace(LEADING_PROSE, (prose) => prose.replace(INNER_FILLER, ""));

  const withCommonVerb = VERB_SYNONYMS.reduce(
    (goal, { verb, pattern }) => goal.replace(pattern, `${verb} `),
    withoutFiller,
  );
  return withCommonVerb.replace(BUG_SYNONYMS, "bug");
}
