import type { Validator } from "./validator.ts";

export const changed: Validator = {
  name: "change",

  async judge({ changes, work }) {
    if (changes.length) return {};
    const why = work.ending === "finished" ? "no file was changed" : `no file was changed. ${work.report}`;
    return { rejected: { why, feedback: "Saying that it is done does nothing. Change the files with the tools." } };
  },
};
