import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";

/** Converts a result to text for the model. Images and other binary content are replaced by a placeholder. */
export function formatMcpResult({ content, structuredContent, isError }: CallToolResult): string {
  const parts = content.map(formatBlock);
  if (structuredContent !== undefined && !content.some(({ type }) => type === "text"))
    parts.push(JSON.stringify(structuredContent));
  return parts.join("\n") || (isError ? "The tool failed, and did not say why." : "The tool returned nothing.");
}

function formatBlock(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "resource_link":
      return `[${block.name}: ${block.uri}]`;
    case "resource":
      return "text" in block.resource ? block.resource.text : `[${block.resource.uri} is binary, and left out]`;
    default:
      return `[${block.mimeType} left out]`;
  }
}
