// What a model's id says about it. Models are recognised by id and not by host, so that they also work behind a gateway.

/** Such as 4.5, in any of the spellings that Anthropic, Bedrock, Vertex and OpenRouter use. */
export function getClaudeVersion(id: string): number | undefined {
  const [, major, minor = "0"] = /claude-(?:[a-z]+-)?(\d)(?:[.-](\d)(?!\d))?/.exec(id) ?? [];
  return major ? Number(`${major}.${minor}`) : undefined;
}

export const isGemini = (id: string) => /gemini/i.test(id);

export const isMistral = (id: string) => /(mi|magi|dev|code|mini)stral|[mp]ixtral/i.test(id);

export const isOpenAiModel = (id: string) => /(^|\/)(gpt-(?!oss)|o\d)/.test(id);

/** The highest output limit that a reasoning model accepts. Undefined for other models, and for unknown ones. */
export function getLongestReply(id: string): number | undefined {
  const claude = getClaudeVersion(id) ?? 0;
  if (claude >= 4.6) return 128_000;
  if (claude >= 3.7) return claude < 4.5 && id.includes("opus") ? 32_000 : 64_000;

  if (/(^|\/)(gpt-[5-9](?!.*chat)|deepseek-(flash|v4))/.test(id)) return 128_000;
  if (/(^|\/)o[1-9]/.test(id)) return 100_000;
  return /gemini-(2\.5|[3-9])/.test(id) ? 65_536 : undefined;
}
