import type { ToolAnnotations } from "@modelcontextprotocol/client";
import type { Risk } from "../../../base/config/permission-rule.ts";
import type { McpServer } from "../../../base/config/settings.ts";
import { mayRunUnasked } from "../../policy/authorise.ts";

/**
 * Chooses the risk class of an MCP tool. A class that the user set for the tool itself always applies. The server's
 * hints can raise a class that the user set for the whole server, because the tool may be newer than that setting.
 * Hints never lower the risk.
 */
export function classifyMcpRisk(
  server: McpServer,
  tool: string,
  hints: ToolAnnotations = {},
): { risk: Risk; isUnrated: boolean } {
  const own = server.tools?.[tool]?.risk;
  if (own) return { risk: own, isUnrated: false };

  const { risk } = server;
  if (risk && !mayRunUnasked(risk)) return { risk, isUnrated: false };
  if (hints.destructiveHint) return { risk: "destructive_action", isUnrated: false };

  const isContradicted = risk === "read_only" && hints.readOnlyHint === false;
  return risk && !isContradicted ? { risk, isUnrated: false } : { risk: "external_communication", isUnrated: true };
}
