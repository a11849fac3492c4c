/** Splits `a, b` at the commas that stand outside braces, which a glob such as `*.{js,ts}` needs. */
export function splitAtCommas(text: string): string[] {
  const items = [""];
  let depth = 0;
  for (const character of text) {
    if (character === "{") depth++;
    if (character === "}" && depth > 0) depth--;
    if (character === "," && depth === 0) items.push("");
    else items[items.length - 1] += character;
  }
  const given = items.map((item) => item.trim()).filter(Boolean);
  return given.length ? given : [text];
}

/** Names never hold a comma, so one parts them wherever it stands. */
export const toNameList = (value: unknown): unknown[] =>
  [value].flat().flatMap((item) => (typeof item === "string" ? splitAtCommas(item) : [item]));

/** A path may hold a comma, so the items of a real list stay whole. */
export const toPathList = (value: unknown): unknown[] => (Array.isArray(value) ? value : toNameList(value));
