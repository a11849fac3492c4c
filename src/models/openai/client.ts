import { OpenAI } from "openai";
import { isRecord } from "../../base/json.ts";
import type { Endpoint } from "../endpoint.ts";
import { createIsolatedClient } from "../transport.ts";

/** The SDK keeps only the `error` field of an error's body. Some servers have no such field, and Gemini sends a list. */
class Client extends OpenAI {
  protected override makeStatusError(status: number, body: unknown, text: string | undefined, headers: Headers) {
    const first: unknown = Array.isArray(body) ? body[0] : body;
    return super.makeStatusError(status, { error: (isRecord(first) && first.error) || first }, text, headers);
  }
}

export const createOpenAiClient = (endpoint: Endpoint): OpenAI =>
  createIsolatedClient(endpoint, (options) => new Client(options));
