/** Splits `a, b` at its commas. Commas inside braces stay, because a glob such as `*.{js,ts}` needs them. */
function splitAtCommas(text: string): string[] {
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

/** Reads a name, a list of names or comma-separated names. Names never contain a comma, so list items are split too. */
export const toNameList = (value: unknown): unknown[] =>
  [value].flat().flatMap((item) => (typeof item === "string" ? splitAtCommas(item) : [item]));

/** Like `toNameList`, but list items are not split, because a path may contain a comma. */
export const toPathList = (value: unknown): unknown[] => (Array.isArray(value) ? value : toNameList(value));
