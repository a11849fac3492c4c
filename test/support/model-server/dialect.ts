import { createHash } from "node:crypto";
import type { Flags, Refusal } from "./replies.ts";

/** A scripted reply, with its ids, JSON and counts filled in. */
export interface Answer extends Flags {
  id: string;
  text: string;
  calls: { id: string; name: string; json: string }[];
  usage: { input: number; output: number; cacheRead: number; cacheWrite: number; cost?: number };
}

/** The wire format of one API. Each server has its own instance, which remembers the reasoning that it has sent. */
export interface Dialect {
  results(body): string[];
  turn(body): number;
  /** Why the real service would refuse this request. */
  violation(body): string | Refusal | undefined;
  /** Server-sent events. A broken stream gets the content and never the ending. */
  stream(answer: Answer, body): { content: string[]; ending: string[] };
  ping: string;
  streamError(type: string): string;
  errorBody(refusal: Refusal): object;
  tooLong(tokens: number, window: number): Refusal | { event: string };
}

export function invalid(message: string, details: Partial<Refusal> = {}): Refusal {
  return { status: 400, type: "invalid_request_error", message, ...details };
}

export function namedEvent(event): string {
  return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
}

/** Everything is streamed in two pieces, so that a client has to join them. */
export function halves(text: string): string[] {
  const middle = Math.ceil(text.length / 2);
  return [text.slice(0, middle), text.slice(middle)].filter(Boolean);
}

export function strings(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(strings);
}

/** Every object inside a value, itself included. */
export function objects(value: unknown) {
  return value && typeof value === "object" ? [value, ...Object.values(value).flatMap(objects)] : [];
}

/** Hashes a value without its `cache_control` markers, which move between requests. */
export function digest(value: unknown): string {
  const json = JSON.stringify(value, (key, inner) => (key === "cache_control" ? undefined : inner));
  return createHash("sha256").update(json).digest("hex").slice(0, 16);
}
