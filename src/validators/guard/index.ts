import type { Validator } from "../validator.ts";

export const guard: Validator = {
  name: "guard",

  async judge() {
    return {};
  },
};
