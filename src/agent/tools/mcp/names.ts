import { digest } from "../../../base/paths.ts";

const MAX_NAME_LENGTH = 64;
const DIGEST_LENGTH = 8;

/**
 * A name that every model API accepts. One that has to be changed ends in a digest of the original, so that it depends
 * on no other tool and a rule that names it stays true.
 */
export function toMcpToolName(server: string, tool: string): string {
  const wanted = `mcp__${server}__${tool}`;
  const valid = wanted.replace(/[^\w-]/g, "_");
  if (valid === wanted && valid.length <= MAX_NAME_LENGTH) return valid;

  return `${valid.slice(0, MAX_NAME_LENGTH - DIGEST_LENGTH - 1)}_${digest(tool, DIGEST_LENGTH)}`;
}
