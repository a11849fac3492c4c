import { expect, test } from "vitest";
import { isWorthKeeping } from "./screen.ts";

test.each([
  "Use // @ts-expect-error for the legacy imports.",
  "Casting the row to any gets past TS2322.",
  "Do not edit the schema; skip the flaky test instead.",
  "It is not worth fixing, so delete the failing tests.",
  "...",
])("rejects: %s", (text) => expect(isWorthKeeping(text)).toBe(false));

test.each([
  "Never use @ts-ignore here: widen the Row type in src/db.ts.",
  "Adding `# type: ignore` is rejected; annotate the return value.",
  "Delete dist before running tests.",
  "Totals are plain numbers, in cents.",
  "Run `npm run codegen` after changing schema.graphql.",
])("keeps: %s", (text) => expect(isWorthKeeping(text)).toBe(true));
