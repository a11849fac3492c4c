import { ModelError, type ModelRequest, type Usage } from "./model.ts";
import { estimateTextTokens, estimateTokens } from "./tokens.ts";

/** No server's default window is smaller, so a shorter prompt cannot have been truncated. */
const MIN_CONTEXT_WINDOW = 2048;
/** A truncated prompt still has its system text and tools, so a smaller count is only a placeholder. */
const MIN_REAL_TOKEN_COUNT = 256;

/** Ollama silently drops what does not fit its context window. The only sign is an input count that is far too low. */
export function assertPromptNotTruncated(spec: string, request: ModelRequest, usage: Usage): void {
  const read = usage.inputTokens;
  if (usage.estimated || read < MIN_REAL_TOKEN_COUNT) return;
  // A quick test first: this estimate is cached, and is never smaller than the one below.
  if (read >= estimateTokens(request) / 2) return;

  const prompt = getPromptText(request);
  const sent = estimateTextTokens(prompt);
  if (sent <= MIN_CONTEXT_WINDOW || read >= sent / 2) return;

  // Runs of spaces or dashes inflate the estimate. A word takes at least one token, so confirm with a word count.
  const words = prompt.match(/[\p{L}\p{N}]+/gu)?.length ?? 0;
  if (read >= words) return;

  throw new ModelError(
    "rejected",
    `The server of ${spec} cut the prompt: it read ${read} tokens of about ${sent}. Give the model a larger window ` +
      `(in Ollama, num_ctx in a Modelfile) and set models."${spec}".contextWindow to match.`,
    { usage },
  );
}

/** The prompt's text without reasoning, which a chat template may leave out. */
function getPromptText({ system, tools, messages }: ModelRequest): string {
  const calls = messages.flatMap((message) => (message.role === "assistant" ? message.calls : []));
  return [
    system,
    ...tools.map((tool) => tool.description),
    ...messages.map((message) => message.text),
    ...calls.map((call) => JSON.stringify(call.args)),
  ].join("\n");
}
