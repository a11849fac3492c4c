import { createHash } from "node:crypto";

/** The first `length` hex digits of a text's SHA-256 hash. */
export const digest = (text: string, length = 16) => createHash("sha256").update(text).digest("hex").slice(0, length);
