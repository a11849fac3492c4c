// A tool result goes into another model's context, so its size is limited. Every cut is marked in the text.

import { UserError } from "../../base/errors.ts";
import { toWellFormed, truncateMiddle } from "../../base/text.ts";
import { inlineNextSteps } from "./next-steps.ts";

const MAX_RESULT_LENGTH = 30_000;
const MAX_MESSAGE_LENGTH = 4000;

export const truncateMessage = (text: string) => toWellFormed(truncateMiddle(text, MAX_MESSAGE_LENGTH));

/** Serialises a value within the size limit. Long strings are shortened first, and lists only if that is not enough. */
export function truncateJson(value: object): string {
  let [characters, items] = [MAX_RESULT_LENGTH, 100];

  for (;;) {
    const json = JSON.stringify(value, (_, part) => {
      if (typeof part === "string") return truncateMiddle(part, characters);
      if (!Array.isArray(part)) return inlineNextSteps(part);
      if (part.length <= items) return part;
      return [...part.slice(0, items), `[… ${part.length - items} more left out …]`];
    });
    if (json.length <= MAX_RESULT_LENGTH) return json;
    if (!items) throw new UserError("The result is too large to send. Ask the user to read it with the goal command.");

    if (characters > 200) characters >>= 1;
    else items >>= 1;
  }
}

/** Returns one page of a long text, cut at a line end if possible, followed by the offset of the next page. */
export function readTextPage(text: string, offset: number): string {
  if (offset >= text.length) throw new UserError(`offset: there are only ${text.length} characters.`);
  if (text.length - offset <= MAX_RESULT_LENGTH) return toWellFormed(text.slice(offset));

  const room = text.slice(offset, offset + MAX_RESULT_LENGTH - 100).replace(/[\ud800-\udbff]$/, "");
  const page = room.slice(0, room.lastIndexOf("\n") + 1) || room;
  const next = offset + page.length;
  return `${toWellFormed(page)}[… ${text.length - next} more characters. Call again with offset ${next} …]`;
}
