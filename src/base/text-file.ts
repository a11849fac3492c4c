import { readFileSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { UserError } from "./errors.ts";
import { lineAt } from "./text.ts";

export const MAX_TEXT_FILE_BYTES = 1024 * 1024;

/** Reads a file that a person saved: UTF-8, or UTF-16 with a byte-order mark, with any line ends. */
export function readTextFile(file: string): string {
  const stats = statSync(file);
  if (!stats.isFile()) throw new UserError(`${file} is not a file.`);
  if (stats.size > MAX_TEXT_FILE_BYTES) throw new UserError(`${file} is larger than the limit of 1 MiB.`);
  return decodeText(readFileSync(file), file);
}

/** The Encoding Standard's "decode": UTF-8, unless a byte-order mark says otherwise. Invalid bytes become U+FFFD. */
export const decodeBytes = (bytes: Buffer): string => legacyHookDecode(bytes, "utf-8");

/** Decodes a file's bytes, and normalises line ends to `\n`. Throws, naming the line, if the bytes are not text. */
export function decodeText(bytes: Buffer, source: string): string {
  const text = decodeBytes(bytes).replace(/\r\n?/g, "\n");

  const damaged = text.search(/[\0\ufffd]/);
  if (damaged >= 0)
    throw new UserError(`${source}:${lineAt(text, damaged)}: this is not UTF-8 text. Save it as UTF-8.`);
  return text;
}
