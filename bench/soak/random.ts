import { createHash } from "node:crypto";

/** Each draw depends on the seed and its label alone, and not on the order in which racing callers ask. */
export function createRandom(seed) {
  const share = (label) => createHash("sha256").update(`${seed} ${label}`).digest().readUInt32BE() / 2 ** 32;
  return { share, pick: (label, choices) => choices[Math.floor(share(label) * choices.length)] };
}
