import { UserError } from "./errors.ts";
import { normalizeName } from "./suggest.ts";

const FRONT_MATTER = /^\s*---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;

/**
 * Splits a Markdown file into its front matter and its body. The YAML is padded so that it keeps the file's line
 * numbers.
 */
export function splitFrontMatter(content: string, file: string): { matter: string; body: string; bodyLine: number } {
  const [whole = "", matter = ""] = FRONT_MATTER.exec(content) ?? [];
  if (!whole && /^\s*---[ \t]*\n/.test(content))
    throw new UserError(`${file}:1: the front matter has no closing \`---\` line.`);

  const above = (/^\s*---.*\n/.exec(whole)?.[0] ?? "").replace(/[^\n]/g, "");
  return { matter: above + matter, body: content.slice(whole.length).trim(), bodyLine: whole.split("\n").length };
}

/** Matches `---`, and the variants that people mistype or their editors substitute. */
const DELIMITER = /^\s*([-+]{2,}|[-–—]*[–—][-–—]*)\s*(ya?ml)?\s*$/;
const CODE_FENCE = /^\s*(```|~~~)/;
const ENTRY = /^\s*["']?([\w-]+(?: \w+)?)["']?\s*[:=]/;

/**
 * Throws if options stand outside the front matter, where they would have no effect and reach the model as text. It
 * looks for a block of `key: value` lines between delimiters, above all prose, or at the very end. `names` are the
 * options that this kind of file can have.
 */
export function refuseMisplacedOptions(content: string, file: string, names: readonly string[]): void {
  const matterLines = FRONT_MATTER.exec(content)?.[0].trimEnd().split("\n").length ?? 0;
  const lines = content.split("\n");
  const known = new Set(names.map(normalizeName));

  let isInCode = false;
  let hasSeenProse = false;
  let block: { line: number; key: string; isInCode: boolean }[] = [];
  let isDelimited = false;
  const endBlock = (isDelimitedBelow: boolean, isLast = false) => {
    const option = block.find(({ key }) => known.has(normalizeName(key)));
    // A goal may begin with "Check: the links work", so an undelimited line counts only if it is spelt like an option.
    const isBare = !hasSeenProse && option && /^[a-z]|-/.test(option.key) && (!matterLines || block.length > 1);
    const isFenced = isDelimited && isDelimitedBelow;
    // No sentence begins with a name such as `max-cost`.
    const isUnmistakable =
      (isLast || !hasSeenProse) &&
      block.some(({ key, isInCode }) => !isInCode && key.includes("-") && known.has(normalizeName(key)));
    if (option && (isFenced || isBare || isUnmistakable)) {
      throw new UserError(
        `${file}:${option.line}: \`${option.key}\` is outside the front matter, so it would have no effect. Front matter has to come first in the file, between two \`---\` lines. If this is only an example, put it in a code block below the front matter, which may be empty.`,
      );
    }
    block = [];
  };

  for (const [index, line] of [...lines.entries()].slice(matterLines)) {
    if (CODE_FENCE.test(line)) isInCode = !isInCode;
    // A code block below real front matter is an example.
    const isInExample = isInCode && matterLines > 0;
    if (isInExample || /^\s*(#|<!--|```|~~~|$)/.test(line)) continue;

    const key = ENTRY.exec(line)?.[1];
    // A line such as "Add this:" introduces what follows, and is not an option.
    const isLeadIn = !block.length && !isDelimited && /:\s*$/.test(line) && !known.has(normalizeName(key ?? ""));
    if (DELIMITER.test(line)) {
      endBlock(true);
      isDelimited = true;
    } else if (key && !isLeadIn) block.push({ line: index + 1, key, isInCode });
    else if (!block.length || !/^(\s|- )/.test(line)) {
      endBlock(false);
      isDelimited = false;
      hasSeenProse = true;
    }
  }
  endBlock(false, true);
}

/** Matches a top-level YAML entry, with the indented lines that continue it. */
const TOP_ENTRY = /^([\w-]+)([ \t]*:)(?=\s)(.*(?:\n+(?:[ \t]|- ).*)*)/gm;
const QUOTED_OR_BLOCK = /^("([^"\\]|\\.)*"|'([^']|'')*')\s*(#.*)?$|^[|>][-+\d]*\s*(#.*)?\n/s;

const keepLineBreaks = (text: string) => text.replace(/[^\n]/g, "");

/**
 * Quotes the `description` entry, so that `: `, ` #` and brackets in its prose are not read as YAML. Line numbers stay
 * the same.
 */
export const quoteDescription = (matter: string): string =>
  matter.replace(TOP_ENTRY, (entry, key: string, colon: string, value: string) => {
    const prose = value.trim();
    if (normalizeName(key) !== "description" || !prose || QUOTED_OR_BLOCK.test(prose)) return entry;
    return `${key}${colon} ${JSON.stringify(prose.replace(/\s+/g, " "))}${keepLineBreaks(value)}`;
  });

/**
 * Blanks every entry except the named ones. In a shared format, the other entries are for other programs and may be
 * invalid YAML.
 */
export const keepOnlyKeys = (matter: string, names: readonly string[]): string =>
  matter.replace(TOP_ENTRY, (entry, key: string) =>
    names.some((name) => normalizeName(name) === normalizeName(key)) ? entry : keepLineBreaks(entry),
  );
