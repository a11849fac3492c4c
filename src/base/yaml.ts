import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Scalar,
  visit,
} from "yaml";
import { UserError } from "./errors.ts";
import { normalizeName } from "./suggest.ts";

interface ParsedYaml {
  value: unknown;
  /** An error that names the file and the line of the value at this path. */
  errorAt(path: PropertyKey[], message: string): UserError;
}

const MAX_ALIASES = 100;
const MAX_COMMENT_LENGTH = 1000;

export function parseYaml(given: string, file: string): ParsedYaml {
  // Text pasted from a web page can have no-break spaces and code fences, and editors indent with tabs. All are
  // accepted.
  const text = given.replaceAll("\u00a0", " ").replace(/^```(ya?ml)? *$/gm, "");
  const asWritten = parse(text);
  const { document, lines, source } = asWritten.document.errors.length
    ? parse(text.replace(/^[ \t]+/gm, (indent) => indent.replaceAll("\t", "  ")))
    : asWritten;
  const error = (offset: number, message: string) => new UserError(`${file}:${lines.linePos(offset).line}: ${message}`);

  const [problem] = document.errors;
  if (problem)
    throw error(problem.pos[0], `${problem.message}. Check the indentation, and quote text that holds : # * or {.`);

  // Refuse what YAML would silently misread. It drops the `!` of `! grep x`, and reads `[ -f x ]` as a list.
  visit(document, (role, node, outer) => {
    const start = isNode(node) ? (node.range?.[0] ?? 0) : 0;
    const isShellTest = isSeq(node) && /^\[ +(! +)?-[a-zA-Z] /.test(source.slice(start, start + 20));
    if (isShellTest || (isScalar(node) && node.tag?.startsWith("!")))
      throw error(start, "a command that starts with ! or [ needs quotes around it.");

    if (isScalar(node) && node.type === "PLAIN") {
      const why = explainMisreading(node, source, role === "key");
      if (why) throw error(start, why);
      if (node.source === "~" && outer.some((each) => isPair(each) && normalizeName(String(each.key)) === "readable"))
        throw error(
          start,
          'YAML reads ~ alone as nothing. Name a folder such as ~/data, or write "~" for your whole home.',
        );
      // As numbers, 500.000 would become 500 and the version 1.10 would become 1.1. Keep the text for the setting's own
      // parser.
      if (typeof node.value === "number" && String(node.value) !== node.source) node.value = node.source;
    }

    const isCircular = isAlias(node) && outer.some((each) => isNode(each) && each.anchor === node.source);
    if (isCircular) throw error(start, `*${node.source} stands inside the value that it names. Write the value out.`);
  });

  try {
    const value: unknown = document.toJS({ maxAliasCount: MAX_ALIASES });
    return { value, errorAt: (path, message) => error(findOffset(document, path), message) };
  } catch (cause) {
    const alias = /Unresolved alias.*: (.*)/.exec(String(cause))?.[1];
    if (alias) throw error(text.indexOf(`*${alias}`), `text that starts with * needs quotes: "*${alias}".`);
    throw error(0, `its aliases expand past the limit of ${MAX_ALIASES}. Write the values out.`);
  }
}

/** Explains how YAML would misread this unquoted value. Undefined if it reads as its author probably meant. */
function explainMisreading({ source: value = "", range }: Scalar, text: string, isKey: boolean): string | undefined {
  const [start = 0, end = 0] = range ?? [];
  if (isKey && /^\d/.test(value) && /^\d,$/.test(text.slice(Math.max(0, start - 2), start)))
    return "inside { }, a comma ends the value. Write the number without a comma.";

  const [, gap, comment = ""] = /^([ \t]+)#(.*)/.exec(text.slice(end, end + MAX_COMMENT_LENGTH)) ?? [];
  if (!gap || !value) return undefined;

  // A real comment has a space after its #, or several before it. It also does not close a quote that the value opened.
  const isOpen = (quote: string) => value.split(quote).length % 2 === 0 && comment.includes(quote);
  const isText = /\s/.test(value) ? /^[^\s#]/.test(comment) : /^\p{L}/u.test(value) && /^\d/.test(comment);
  const isAmountOrRule = /^[\d$*@]|^[\w*]+\(.*\)$/.test(value);
  const isCut = ['"', "'", "`"].some(isOpen) || (gap.length === 1 && isText && !isAmountOrRule);
  return isCut
    ? "YAML cuts this value at #. Put the whole value in quotes, or if the rest is a comment, put a space after the #."
    : undefined;
}

function parse(text: string) {
  const lines = new LineCounter();
  return {
    source: text,
    lines,
    document: parseDocument(text, { lineCounter: lines, prettyErrors: false, logLevel: "error" }),
  };
}

function findOffset(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const named = (key: unknown) => isScalar(key) && normalizeName(String(key.value)) === normalizeName(String(step));
    const pair = isMap(node) ? node.items.find(({ key }) => named(key)) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;

    const marker = pair?.key ?? node;
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}

/** Sets one value in a file's text, and keeps its comments and its spelling of the keys. */
export function setInYaml(text: string, path: string[], value: unknown): string {
  const asWritten = parse(text).document;
  const document = asWritten.errors.length ? parse(text.replaceAll("\t", "  ")).document : asWritten;

  const existingPath: string[] = [];
  for (const step of path) {
    const node: unknown = existingPath.length ? document.getIn(existingPath) : document.contents;
    const keys = isMap(node) ? node.items.map(({ key }) => String(key)) : [];
    if (existingPath.length && !isMap(node)) document.deleteIn(existingPath);
    existingPath.push(keys.find((key) => normalizeName(key) === normalizeName(step)) ?? step);
  }
  document.setIn(existingPath, value);
  return String(document);
}
