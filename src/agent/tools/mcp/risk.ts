import type { ToolAnnotations } from "@modelcontextprotocol/sdk/types.js";
import type { McpServer } from "../../../base/config/settings.ts";
import { mayRunUnasked, type Risk } from "../../policy/authorise.ts";

/**
 * Only the user can call a tool harmless, so a server's hints never lower its risk. They do overrule a class that the
 * user gave to the whole server, which may have gained the tool since. A class for the tool itself always holds.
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
