import { ModelError, type ModelRequest, type Usage } from "./model.ts";
import { estimateTextTokens, estimateTokens } from "./tokens.ts";

/** No server's default window is smaller, so a shorter prompt was not cut. */
const MIN_CONTEXT_WINDOW = 2048;
/** A cut prompt keeps its system text and tools, so a smaller count is a placeholder. */
const MIN_REAL_TOKEN_COUNT = 256;

/** Ollama drops what does not fit its window and answers anyway. The only trace is a count that is far too low. */
export function assertPromptNotTruncated(spec: string, request: ModelRequest, usage: Usage): void {
  const read = usage.inputTokens;
  if (usage.estimated || read < MIN_REAL_TOKEN_COUNT) return;
  // The estimate is at hand, and no smaller than what is measured below.
  if (read >= estimateTokens(request) / 2) return;

  const prompt = getPromptText(request);
  const sent = estimateTextTokens(prompt);
  if (sent <= MIN_CONTEXT_WINDOW || read >= sent / 2) return;

  // Padding and rules pack many bytes into a token, but a word always takes one.
  const words = prompt.match(/[\p{L}\p{N}]+/gu)?.length ?? 0;
  if (read >= words) return;

  throw new ModelError(
    "rejected",
    `The server of ${spec} cut the prompt: it read ${read} tokens of about ${sent}. Give the model a larger window ` +
      `(in Ollama, num_ctx in a Modelfile) and set models."${spec}".contextWindow to match.`,
    { usage },
  );
}

/** Without reasoning, which chat templates are free to leave out. */
function getPromptText({ system, tools, messages }: ModelRequest): string {
  const calls = messages.flatMap((message) => (message.role === "assistant" ? message.calls : []));
  return [
    system,
    ...tools.map((tool) => tool.description),
    ...messages.map((message) => message.text),
    ...calls.map((call) => JSON.stringify(call.args)),
  ].join("\n");
}
