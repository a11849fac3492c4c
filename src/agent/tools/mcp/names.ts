import { digest } from "../../../base/digest.ts";

const MAX_NAME_LENGTH = 64;
const DIGEST_LENGTH = 8;

/**
 * Builds a tool name that every model API accepts. A name that has to be changed ends in a hash of the original. It
 * thus does not depend on the other tools, and a permission rule that uses it stays valid.
 */
export function toMcpToolName(server: string, tool: string): string {
  const wanted = `mcp__${server}__${tool}`;
  const valid = wanted.replace(/[^\w-]/g, "_");
  if (valid === wanted && valid.length <= MAX_NAME_LENGTH) return valid;

  return `${valid.slice(0, MAX_NAME_LENGTH - DIGEST_LENGTH - 1)}_${digest(tool, DIGEST_LENGTH)}`;
}
