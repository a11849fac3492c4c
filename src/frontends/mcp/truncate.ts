// A result goes into another model's context, so each has a largest size, and every cut says so.

import { UserError } from "../../base/errors.ts";
import { toWellFormed, truncateMiddle } from "../../base/text.ts";
import { inlineNextSteps } from "./next-steps.ts";

const MAX_RESULT_LENGTH = 30_000;
const MAX_MESSAGE_LENGTH = 4000;

export const truncateMessage = (text: string) => toWellFormed(truncateMiddle(text, MAX_MESSAGE_LENGTH));

/** JSON that fits: long texts lose their middles first, and long lists their ends only after that. */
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

/** A part of a long text, ending at a line's end where it can, and then how to get the next. */
export function readTextPage(text: string, offset: number): string {
  if (offset >= text.length) throw new UserError(`offset: there are only ${text.length} characters.`);
  if (text.length - offset <= MAX_RESULT_LENGTH) return toWellFormed(text.slice(offset));

  const room = text.slice(offset, offset + MAX_RESULT_LENGTH - 100).replace(/[\ud800-\udbff]$/, "");
  const page = room.slice(0, room.lastIndexOf("\n") + 1) || room;
  const next = offset + page.length;
  return `${toWellFormed(page)}[… ${text.length - next} more characters. Call again with offset ${next} …]`;
}
