// An MCP server that speaks only revision 2026-07-28. Run as a program, it serves stdio.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

export function createStatelessServer(onHang = () => {}) {
  const server = new McpServer({ name: "stateless", version: "1" });
  // Over HTTP, the server refuses a call that does not repeat this argument in a header.
  const inputSchema = z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) });
  server.registerTool("count", { inputSchema }, ({ region }) => ({
    content: [{ type: "text", text: `2 in ${region}` }],
  }));
  server.registerTool("hang", {}, () => new Promise(onHang));
  return server;
}

if (process.argv[1] === import.meta.filename) serveStdio(() => createStatelessServer(), { legacy: "reject" });
