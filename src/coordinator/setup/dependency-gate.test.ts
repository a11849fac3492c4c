import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { openStore } from "../../state/store/store.ts";
import { createDependencyGate } from "./dependency-gate.ts";

test.for([
  ["left-pad@^1.3.0", "install"],
  ["left-pad@npm:other-package@1", "skip"],
  ["left-pad@https://example.test/left-pad.tgz", "skip"],
  ["left-pad@someone/left-pad", "skip"],
])("with a rule for installing left-pad, adding %s gives: %s", async ([spec, decision]) => {
  const allow = [{ tool: "network", pattern: "npm install left-pad" }];
  const permissions = { mode: "default", allow, ask: [], deny: [] };
  const gate = createDependencyGate({ store: openStore(scratch()), goalId: 1, permissions });

  expect(await gate.decide([{ name: "left-pad", spec, add: "npm install" }], "npm install")).toBe(decision);
});
