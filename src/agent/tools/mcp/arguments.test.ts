import { expect, test } from "vitest";
import { connect } from "../../../../test/support/model-server/connect.ts";
import { toArgumentsSchema, toToolParameters } from "./arguments.ts";

const pair = [{ type: "string" }, { type: "number" }];
const schema = {
  type: "object",
  properties: {
    bare: { type: "array" },
    nested: { type: "array", items: { type: "array" } },
    older: { type: "array", items: pair, additionalItems: false },
    newer: { type: "array", prefixItems: pair, items: false },
  },
};

test.each(["anthropic", "responses", "chat"])("the %s API takes a server's tuples and bare arrays", async (api) => {
  const { complete } = await connect(api);
  const tools = [{ name: "draw", description: "Draws.", parameters: toToolParameters(schema) }];

  expect(await complete(undefined, { tools })).toMatchObject({ stop: "finished" });
});

test.each(["older", "newer"])("the %s form of a tuple takes its members and nothing else", (name) => {
  const accepts = (value) => toArgumentsSchema(schema).safeParse({ [name]: value }).success;
  expect([accepts(["a", 1]), accepts(["a", true])]).toEqual([true, false]);
});
