import { isRecord, parseJson } from "../base/json.ts";
import type { RawToolCall } from "./adapter.ts";
import type { Message, ToolCall } from "./model.ts";

/** The characters that Anthropic allows in an id, at the length that Chat Completions allows. */
const VALID_ID = /^[\w-]{1,40}$/;
const VALID_NAME = /^[\w-]{1,64}$/;

const CUT_OFF = "The reply was cut off before this call was complete, so it did not run. Send less in one call.";
const NOT_JSON = "The arguments were not a valid JSON object, so the call did not run. Send it again.";

/** Repairs the ids, names and arguments of calls, so that every API accepts them in a history. */
export function normaliseCalls(rawCalls: RawToolCall[], history: Message[], cutOff: boolean): ToolCall[] {
  const taken = new Set<string>();
  for (const message of history) {
    if (message.role === "assistant") for (const { id } of message.calls) taken.add(id);
  }

  return rawCalls.map((raw, index) => {
    const id = VALID_ID.test(raw.id) && !taken.has(raw.id) ? raw.id : findFreeId(taken);
    taken.add(id);

    const name = raw.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
    const unusable = (problem: string) => ({ id, name, args: {}, problem });

    // Refuse a cut-off call even if it parses. If it was cut before its arguments, it looks like a call without any.
    if (cutOff && index === rawCalls.length - 1) return unusable(CUT_OFF);
    if (!VALID_NAME.test(raw.name)) return unusable(`No tool is called ${JSON.stringify(raw.name.slice(0, 80))}.`);

    const args = parseArguments(raw.json);
    return args ? { id, name, args } : unusable(NOT_JSON);
  });
}

/** Maps the id of each repaired call to the id that it came with, if that was replaced for its length or characters. */
export function findReplacedIds(rawCalls: RawToolCall[], calls: ToolCall[]): Record<string, string> | undefined {
  const pairs = rawCalls.flatMap(({ id }, index) => (id && !VALID_ID.test(id) ? [[calls[index]?.id, id]] : []));
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/** Ids are numbered and not random, so that the same conversation always produces the same requests. */
function findFreeId(taken: Set<string>): string {
  let number = taken.size + 1;
  while (taken.has(`call_${number}`)) number++;
  return `call_${number}`;
}

function parseArguments(json: string): Record<string, unknown> | undefined {
  if (!json.trim()) return {};

  const parsed = parseJson(json);
  // Small models sometimes encode the arguments twice.
  const value = typeof parsed === "string" ? parseJson(parsed) : parsed;
  return isRecord(value) ? value : undefined;
}
