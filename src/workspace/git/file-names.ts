import { isUtf8 } from "node:buffer";
import { join } from "node:path";

// A file name is a sequence of bytes, and need not be valid UTF-8. Each invalid byte is decoded as one private-use
// character. The name can then be handled as a string, and still be encoded back to the same bytes.

const FIRST_ESCAPE = 0xf700;
const ESCAPE = /([\uf780-\uf7ff])/;

export function decodeNames(bytes: Buffer): string {
  const text = bytes.toString();
  if (isUtf8(bytes) && !ESCAPE.test(text)) return text;

  return bytes.toString("latin1").replace(/[\x80-\xff]+/g, (run) => {
    const part = Buffer.from(run, "latin1");
    if (isUtf8(part) && !ESCAPE.test(part.toString())) return part.toString();
    return String.fromCharCode(...[...part].map((byte) => FIRST_ESCAPE + byte));
  });
}

export function encodeNames(text: string): Buffer {
  const parts = text.split(ESCAPE);
  return Buffer.concat(
    parts.map((part, index) => (index % 2 ? Buffer.of(part.charCodeAt(0) - FIRST_ESCAPE) : Buffer.from(part))),
  );
}

/** The input of a git command that was given `-z`. */
export const nulSeparated = (lines: string[]) => encodeNames(lines.map((line) => `${line}\0`).join(""));

/** The argument to give `node:fs` for a path that git listed. */
export function toFsPath(folder: string, path: string): string | Buffer {
  const file = join(folder, path);
  return ESCAPE.test(path) ? encodeNames(file) : file;
}

export const listParentFolders = (path: string) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** The first few paths, for a message. */
export function formatPaths(paths: string[], max = 10): string {
  const more = paths.length > max ? ` and ${paths.length - max} more` : "";
  return paths.slice(0, max).join(", ") + more;
}
