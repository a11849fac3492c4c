// Fake secrets are built at run time, so that no secret scanner reports this repository.
import { createHash, generateKeyPairSync } from "node:crypto";

/** Letters and digits that look random, and are the same for the same seed. */
export function randomText(length: number, seed = "") {
  const bytes = createHash("shake256", { outputLength: 2 * length + 16 }).update(`${seed}${length}`);
  return `7${bytes.digest("base64").replace(/\W/g, "")}`.slice(0, length);
}

export const token = (prefix: string, length: number) => prefix + randomText(length, prefix);

export const urlWith = (scheme: string, login: string, place: string) => [`${scheme}://${login}`, place].join("@");

export const slackWebhook = () =>
  ["https://hooks.slack.com", "services", "T04AB12CD", "B05EF34GH", randomText(24)].join("/");

export const pem = (label: string, body: string) => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;

export const privateKey = (options = {}) =>
  String(
    generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem", ...options }),
  );
