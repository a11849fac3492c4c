import { readFileSync } from "node:fs";
import { packageFile } from "../../../base/package-files.ts";
import { type Piece, pieceOf } from "./pieces.ts";

const WORD_KINDS = ["openers", "requests", "closers", "chatter", "articles", "particles"] as const;
const CONCEPT_KINDS = ["actions", "markers", "qualities", "nouns", "numbers"] as const;

/** Regular expressions with their replacements, for words that no list holds. */
type Respellings = Record<string, string>;

/** Phrases are separated by "|", and "~" stands for each of the language's endings. */
type LanguageData = Record<(typeof WORD_KINDS)[number], string> &
  Record<(typeof CONCEPT_KINDS)[number], Record<string, string>> & {
    endings: Record<"verb" | "singular" | "plural", string>;
    verbMayComeLate: boolean;
    /** A pattern for letters that give the language away. */
    letters?: string;
    verbForms: Respellings;
    spellings: Respellings;
    inflections: Record<keyof Inflections, string[]>;
    rules: string[];
  };
type WordingData = {
  names: string;
  classes: Record<string, string>;
  rules: string[];
  languages: Record<string, LanguageData>;
};

export type Kind = "names" | (typeof WORD_KINDS)[number] | (typeof CONCEPT_KINDS)[number];
export type Sense = { kind: Kind; concept: string };
export type Rule = { pattern: RegExp; replacement: string };
/** Groups of endings that may stand for each other. A group keeps to one case, because case tells who does what. */
type Inflections = Record<"number" | "verb" | "anywhere", string[][]>;
export type Language = {
  /** The start of a longer phrase is listed too, with no senses. */
  senses: Map<string, Sense[]>;
  classes: Record<string, string[]>;
  verbMayComeLate: boolean;
  letters?: RegExp;
  hasArticles: boolean;
  verbForms: Rule[];
  spellings: Rule[];
  inflections: Inflections;
  rules: Rule[];
};

let languages: Language[] | undefined;

export function languageOf(pieces: Piece[]): Language {
  languages ??= loadLanguages();

  const words = pieces.flatMap(({ key }) => (key && key !== "," ? [key] : []));
  const known = languages.map(
    ({ senses, letters }) => words.filter((word) => senses.has(word) || letters?.test(word)).length,
  );
  return languages[known.indexOf(Math.max(...known))] as Language;
}

/** A class lists concepts, and behind "=" words that have none. */
export const isIn = (language: Language, name: string, phrase?: { text: string; concept?: string }) =>
  language.classes[name]?.includes(phrase?.concept?.split(" ")[0] ?? `=${phrase?.text.toLowerCase()}`) ?? false;

function loadLanguages(): Language[] {
  const data: WordingData = JSON.parse(readFileSync(packageFile("data/wording.json"), "utf8"));
  const all = Object.values(data.languages);
  const conceptsOf = (kind: (typeof CONCEPT_KINDS)[number]) =>
    [...new Set(all.flatMap((language) => Object.keys(language[kind])))].join("|");

  const classes = Object.entries(data.classes).map(([name, members]) => [name, members.split("|")]);
  const plain = `=\\S*|plural|${conceptsOf("nouns")}|${conceptsOf("qualities")}`;
  const places = data.classes.PLACE?.split("|") ?? [];
  const wildcards = {
    ...Object.fromEntries(Object.entries(data.classes).map(([name, members]) => [name, `(?:${members}) `])),
    ...Object.fromEntries(["X", "Y", "Z"].map((name) => [name, `(?:(?:${plain}) ){1,10}`])),
    OBJECT: `(?:(?:${plain}|of) ){1,10}`,
    ACTION: `(?:${conceptsOf("actions")}) `,
    QUALITY: `(?:(?:${conceptsOf("qualities")}) )+`,
    REST: `(?:(?:${plain}|${data.classes.LINK}) ){1,20}`,
    CLAUSE: `(?:(?!(?:pause|${data.classes.CONDITION}) )\\S+ ){1,20}`,
    PLACE: places.map((marker) => `${marker} (?!(?:\\S+ )*${marker} )`).join("|"),
    END: `(?!(?:${plain}) )`,
  };

  return all.map((language) => ({
    senses: sensesOf(language, data.names),
    classes: Object.fromEntries(classes),
    verbMayComeLate: language.verbMayComeLate,
    letters: language.letters ? new RegExp(language.letters, "u") : undefined,
    hasArticles: language.articles !== "",
    verbForms: respellingsOf(language.verbForms),
    spellings: respellingsOf(language.spellings),
    inflections: {
      number: groupsOf(language.inflections.number),
      verb: groupsOf(language.inflections.verb),
      anywhere: groupsOf(language.inflections.anywhere),
    },
    rules: [...language.rules, ...data.rules].map((rule) => ruleOf(rule, wildcards)),
  }));
}

const groupsOf = (groups: string[]) => groups.map((group) => group.split("|"));

const respellingsOf = (respellings: Respellings): Rule[] =>
  Object.entries(respellings).map(([pattern, replacement]) => ({ pattern: new RegExp(pattern, "u"), replacement }));

const formsOf = (phrase: string, endings: string) =>
  phrase.includes("~") ? endings.split("|").map((ending) => phrase.replaceAll("~", ending)) : [phrase];

function sensesOf(language: LanguageData, names: string): Map<string, Sense[]> {
  const senses = new Map<string, Sense[]>();
  const { verb, singular, plural } = language.endings;

  const add = (kind: Kind, concept: string, phrases: string[], endings: string) => {
    const forms = phrases.flatMap((phrase) => formsOf(phrase, endings));

    for (const form of new Set(forms)) {
      const keys = (form.match(/\p{sc=Han}|[^\s\p{sc=Han}]+/gu) ?? []).map((word) => pieceOf(word).key);

      for (let length = 1; length <= keys.length; length++) {
        const key = keys.slice(0, length).join(" ");
        const known = senses.get(key) ?? [];
        senses.set(key, length === keys.length ? [...known, { kind, concept }] : known);
      }
    }
  };

  for (const kind of WORD_KINDS) {
    for (const word of language[kind].split("|")) add(kind, "", [word], "");
  }
  for (const name of names.split("|")) add("names", name, [name], "");

  for (const kind of CONCEPT_KINDS) {
    for (const [concept, list] of Object.entries(language[kind])) {
      const phrases = list.split("|");
      const inflected = phrases.filter((phrase) => phrase.includes("~"));

      if (kind === "actions") add(kind, concept, phrases, verb);
      else add(kind, concept, phrases, kind === "nouns" ? singular : `${singular}|${plural}`);
      if (kind === "nouns") add(kind, `${concept} plural`, inflected, plural);
    }
  }

  return senses;
}

/**
 * Compiles "^ in X pause? ACTION Y $ => ACTION Y in X". Lower case is a concept, "a|b" either and "a?" optional.
 * X, Y and Z are runs without a marker or an action, and END is where such a run ends. An OBJECT may hold "of" too.
 * REST may hold any LINK but no second clause, and a CLAUSE anything up to a pause. A PLACE is a marker that does
 * not come again, so its phrase can move without being taken for another. Other capitals are the classes in the data.
 */
function ruleOf(rule: string, wildcards: Record<string, string>): Rule {
  const [from = [], to = []] = rule.split(" => ").map((side) => side.split(" "));

  const parts = from.map((part) => {
    if (part === "^" || part === "$") return part;

    const name = part.replace(/\?$/, "");
    const optional = part.slice(name.length);
    return wildcards[name] ? `(?<${name}>(?:${wildcards[name]})${optional})` : `(?:(?:${name}) )${optional}`;
  });

  return {
    pattern: new RegExp(`(?<![^ ])${parts.join("")}`, "g"),
    replacement: to.map((part) => (wildcards[part] ? `$<${part}>` : `${part} `)).join(""),
  };
}
