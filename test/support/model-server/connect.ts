import { expect, onTestFinished } from "vitest";
import { openModel } from "../../../src/models/open-model.ts";
import { type Script, startModelServer } from "./index.ts";

export const USER_MESSAGE = { role: "user", text: "Fix the build." };

export const TOOLS = [
  {
    name: "read_file",
    description: "Reads a file.",
    parameters: {
      type: "object",
      properties: { path: { type: "string" }, line: { type: "number" } },
      required: ["path"],
    },
  },
  { name: "list_files", description: "Lists files.", parameters: { type: "object", properties: {} } },
];

export function modelChoice(api, settings = {}) {
  const { provider = "test", id = "scripted" } = settings;
  return { spec: `${provider}/${id}`, provider, id, api, baseUrl: null, keyVariable: "TEST_KEY", ...settings };
}

export function modelRequest(messages = [USER_MESSAGE], overrides = {}) {
  return { system: "Be brief.", messages, tools: TOOLS, maxOutputTokens: 1000, ...overrides };
}

/** Connects a real model adapter to a scripted server. The test fails if the server refuses a request as malformed. */
export async function connect(api, script: Script = [], settings = {}, options = {}) {
  const server = await startModelServer(script, options);
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });

  const baseUrl = api === "anthropic" ? server.url : `${server.url}/v1`;
  const { key, ...choice } = modelChoice(api, { baseUrl, key: "sk-test-key", ...settings });
  const model = await openModel(choice, { [choice.keyVariable]: key });

  const complete = (messages, overrides, signal = new AbortController().signal) =>
    model.complete(modelRequest(messages, overrides), signal);
  return { server, model, complete };
}

/** Returns the message, followed by a tool result for each of its calls. */
export function withToolResults(message) {
  const result = (call, index) => ({ role: "tool", callId: call.id, text: `result ${index}`, failed: !!call.problem });
  return [message, ...message.calls.map(result)];
}
