// An MCP server that misbehaves on request. It appends its pid and its child's pid to the file in its first argument.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [pids, mode] = process.argv.slice(2);
const child = spawn("sleep", ["600"], { stdio: "ignore" });
appendFileSync(pids, `${process.pid}\n${child.pid}\n`);
process.on("SIGTERM", () => {});
console.log("A banner, which is no message");

const tool = (name, more) => ({ name, inputSchema: { type: "object" }, ...more });
const text = (value) => ({ content: [{ type: "text", text: value }] });
const nullable = { type: "object", properties: { owner: { type: ["string", "null"] } }, required: ["owner"] };

const PAGES = [
  [tool("where"), tool("hang"), tool("die")],
  [tool("a.b"), tool("a/b"), tool("x".repeat(80)), tool("where")],
  [tool("assign", { inputSchema: nullable, annotations: { readOnlyHint: true } })],
];

const ODD_RESULTS = {
  refuse: () => ({ content: [], isError: true }),
  garble: () => ({ content: "text" }),
  flood: () => text("x".repeat(11 * 1024 * 1024)),
  attach: () => ({
    content: [
      { type: "resource_link", name: "log", uri: "file:///log" },
      { type: "resource", resource: { uri: "file:///core", blob: "AAAA" } },
    ],
    structuredContent: { rows: 2 },
  }),
};

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "tiny", version: "1" },
  }),
  "tools/list": ({ cursor = "0" } = {}) => {
    const next = Number(cursor) + 1;
    if (mode === "destructive") return { tools: [tool("drop", { annotations: { destructiveHint: true } })] };
    if (mode === "endless") return { tools: [tool("again")], nextCursor: String(next) };
    return { tools: PAGES[cursor], ...(next < PAGES.length && { nextCursor: String(next) }) };
  },
  "tools/call": ({ name, arguments: args }) => {
    if (args.how) return ODD_RESULTS[args.how]();
    if (name === "die") process.stderr.write("out of cheese\n", () => process.exit(7));
    else if (name !== "hang") return text(name === "where" ? process.cwd() : `${name} ${JSON.stringify(args)}`);
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = mode !== "silent" && METHODS[method]?.(params);
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}
