import { findSecretsInGoalCommands } from "../../base/secrets/command.ts";
import { findSecretValues } from "../../base/secrets/key-values.ts";
import { findApiTokens, findUrlLogins } from "../../base/secrets/scan.ts";
import { looksLikeRealPassword, MIN_SECRET_LENGTH } from "../../base/secrets/values.ts";
import { CUT_MARKER } from "../../base/text.ts";

export const REDACTED = "[redacted]";

/** Replaces secrets in every string of a JSON value. */
export type Redact = <Value>(value: Value) => Value;

/** A secret of this length is masked inside other words too. */
const LONG_SECRET_LENGTH = 12;

/** Masks the given secrets, and any that can be recognised by their form. */
export function createRedactor(secrets: string[]): Redact {
  const known = longestFirst(secrets).filter((secret) => secret.length >= MIN_SECRET_LENGTH);
  const masks = [(text: string) => maskAtCuts(text, known), ...known.map(createMask)];

  const redact = (value: unknown): unknown => {
    if (typeof value === "string") return maskRecognised(masks.reduce((text, mask) => mask(text), value));
    if (Array.isArray(value)) return value.map(redact);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, redact(inner)]));
  };
  return redact as Redact;
}

const longestFirst = (texts: string[]) => [...new Set(texts)].sort((a, b) => b.length - a.length);

/** Masks the start of a secret just before a cut, and the end of one just after it. */
function maskAtCuts(text: string, secrets: string[]): string {
  if (!text.includes("[… ")) return text;
  const longest = (measure: (secret: string) => number) =>
    secrets.reduce((length, secret) => Math.max(length, measure(secret)), 0);

  // The markers are at the odd positions.
  return text
    .split(CUT_MARKER)
    .map((piece, index, { length }) => {
      if (index % 2) return piece;
      const start = index > 0 ? longest((secret) => measureOverlap(secret, piece)) : 0;
      const end = index < length - 1 ? longest((secret) => measureOverlap(piece, secret)) : 0;
      return (start ? REDACTED : "") + piece.slice(start, piece.length - end) + (end ? REDACTED : "");
    })
    .join("");
}

/** The length of the longest end of `left` that `right` starts with, or 0 if that is too short to mask. */
function measureOverlap(left: string, right: string): number {
  for (let length = Math.min(left.length, right.length); length >= MIN_SECRET_LENGTH; length--)
    if (left[left.length - length] === right[0] && left.endsWith(right.slice(0, length))) return length;
  return 0;
}

function createMask(secret: string): (text: string) => string {
  const isWord = /^[a-z]+$/i.test(secret);
  if (secret.length >= LONG_SECRET_LENGTH || (secret.length >= 8 && !/^([a-z]+|\d+)$/i.test(secret)))
    return (text) => text.replaceAll(secret, REDACTED);

  // A short secret is masked only as a whole word, or directly after an option as in `-ptiger`.
  const alone = new RegExp(`(?<=^|[^a-zA-Z\\d]|\\s-[a-z]|\\\\n)${secret.replace(/\W/g, "\\$&")}(?![a-zA-Z\\d])`, "g");
  // A string that is a single name or path may be a status or an event type. A password such as `done` must not mask
  // it.
  return (text) =>
    !text.includes(secret) || (isWord && /^[\w./-]+$/.test(text)) ? text : text.replace(alone, REDACTED);
}

function maskRecognised(text: string): string {
  const passwords = findUrlLogins(text).map(({ password }) => password);
  return longestFirst([...findApiTokens(text), ...passwords.filter(looksLikeRealPassword)]).reduce(
    (masked, secret) => masked.replaceAll(secret, REDACTED),
    text,
  );
}

/** Masks the secret values among these variables, and `others`. */
export const createEnvRedactor = (variables: Record<string, string>, others: string[] = []) =>
  createRedactor([...findSecretValues(Object.entries(variables)), ...others]);

/** A redactor to which more secrets can be added later. */
export function createExtensibleRedactor(variables: Record<string, string>): {
  redact: Redact;
  addSecrets(values: string[]): void;
} {
  let added: string[] = [];
  let mask = createEnvRedactor(variables);
  return {
    redact: (value) => mask(value),
    addSecrets(values) {
      added = added.concat(values);
      mask = createEnvRedactor(variables, added);
    },
  };
}

/** Masks the passwords that a goal's own commands hold. */
export const maskCommandSecrets = (spec: Parameters<typeof findSecretsInGoalCommands>[0], text: string) =>
  createRedactor(findSecretsInGoalCommands(spec))(text);
