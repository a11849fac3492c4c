/** A word, a Han character, a punctuation mark or a piece of code. Code has no key, so no list can hold it. */
export type Piece = { text: string; key?: string; isCased?: boolean };

const QUOTED = /```[^`]*```|`[^`]*`|"[^"]*"|'[^']*'(?![a-z])|“[^“”]*”|‘[^‘’]*’|«[^«»]*»|「[^「」]*」/u;
const CHUNK = /(?:[^\s\p{sc=Han}`"'“”‘’«»「」，。；：？！、¿¡]|(?<=[a-z])['’](?=[a-z]))+/u;
const PIECES = new RegExp(`(${QUOTED.source})|(\\p{sc=Han}+)|(${CHUNK.source})|\\n\\s*|\\S`, "giu");
const WORD = /^\p{L}+(?:['’-]\p{L}+)*$/u;
const PAUSE = /^[,.;:?!，。；：？！、¿¡]$/;
const FILE_NAME = /^[\w./-]*\.[a-z]\w{0,4}$/;
const BEFORE_UNIT = /(?<=^\d+)(?=(?:ms|px|[KMG]B)$)/;
/** 检查检查 and 补一补 only soften the verb. A number may repeat for real. */
const DOUBLED_VERB = /(?![零一二两三四五六七八九十百千万])(?:(..)\1|(.)一\2)/gu;
const LONGEST_WORD = 40;

export function piecesOf(raw: string): Piece[] {
  const text = raw.normalize("NFC").replaceAll("\r\n", "\n").trim();

  return [...text.matchAll(PIECES)].flatMap(({ 0: whole, 1: quoted, 2: han, 3: chunk, index }) => {
    if (quoted) return [{ text: unquoted(quoted) }];

    if (han) {
      const after = text.slice(index + han.length, index + han.length + 2);
      const isInPath = /[/\\_]/.test(text.charAt(index - 1)) || /^(?:[/\\_]|[.-]\w)/.test(after);
      return isInPath ? [{ text: han }] : [...han.replace(DOUBLED_VERB, "$1$2")].map(pieceOf);
    }

    // A mark on its own is an argument, as in "git add .", unless it follows a quote or a Han character.
    const isLoneMark = chunk?.length === 1 && text[index - 1] === " " && PAUSE.test(chunk);
    if (isLoneMark) return [{ text: whole }];

    const endsInPause = chunk && /[\p{L}\p{N})/%][,.;:?!]$/u.test(chunk.slice(-2));
    const parts = endsInPause ? [whole.slice(0, -1), whole.slice(-1)] : [whole];
    return parts.flatMap((part) => (part.length > LONGEST_WORD ? part : part.split(BEFORE_UNIT))).map(pieceOf);
  });
}

export function pieceOf(written: string): Piece {
  const text = written.replace(/(?<=^[а-яё]+[иьйе])-ка$/iu, "");
  if (PAUSE.test(text)) return { text, key: "," };
  if (text.length > LONGEST_WORD || !WORD.test(text)) return { text };

  const lower = text.toLowerCase();
  const key = lower.replace(/[áéíóúñ]/g, (letter) => letter.normalize("NFD").charAt(0));
  return { text, key: key.replaceAll("ё", "е").replaceAll("’", "'"), isCased: lower !== text };
}

/** Backticks only mark code, but "5" is not 5 and may not be '5' either. */
function unquoted(quoted: string): string {
  const content = quoted.slice(1, -1);
  if (quoted.startsWith("`") || FILE_NAME.test(content)) return content;
  return quoted.startsWith("'") ? quoted : `"${content}"`;
}
