import { lookup } from "node:dns/promises";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import type { LookupFunction } from "node:net";
import { z } from "zod";
import { truncateMiddle } from "../../base/text.ts";
import { isPublicAddress } from "../../workspace/network/addresses.ts";
import { defineTool, ToolError } from "./tool.ts";

const MAX_BODY_LENGTH = 2 * 1024 * 1024;
const MAX_TEXT_LENGTH = 20_000;

export const fetchUrlTool = defineTool({
  name: "fetch_url",
  description: "Get a web page as text. The user may be asked.",
  schema: z.object({ url: z.string().max(4000) }),
  risk: "external_communication",

  examine: async ({ url }) => ({ targets: [{ text: parseUrl(url).href }] }),

  async run({ url }, { permissions, signal }) {
    const response = await get(parseUrl(url), permissions.privateHosts, signal);
    const { statusCode = 0, headers } = response;
    try {
      // Redirects are not followed. The model has to request the new URL, so that the permission rules apply to it too.
      if (headers.location && statusCode >= 300 && statusCode < 400)
        return `It has moved to ${new URL(headers.location, url)}`;

      const type = headers["content-type"] ?? "text/plain";
      if (!/^text\/|json|xml|javascript|yaml/i.test(type)) throw new ToolError(`${url} is ${type}, not text.`);
      const body = await readBody(response);
      const text = truncateMiddle(/html/i.test(type) ? htmlToText(body) : body, MAX_TEXT_LENGTH);
      if (statusCode >= 400) throw new ToolError(`HTTP ${statusCode}\n${truncateMiddle(text, 1000)}`);
      return text;
    } finally {
      response.destroy();
    }
  },
});

function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // Credentials are refused, because `https://allowed.example@other.example` would match a rule for the wrong host.
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new ToolError("Give an http or https address, without a password.");
  return url;
}

async function get(url: URL, privateHosts: string[], signal: AbortSignal): Promise<IncomingMessage> {
  const addresses = await lookup(url.hostname.replace(/^\[|\]$/g, ""), { all: true });
  const isAllowed = privateHosts.includes(url.hostname) || privateHosts.includes(url.host);
  if (!isAllowed && !addresses.every(({ address }) => isPublicAddress(address))) {
    throw new ToolError(`${url.host} is a private address. The user can allow it under \`permissions.privateHosts\`.`);
  }

  // Connect to the addresses that were just checked. A second lookup could return a private one (DNS rebinding).
  const pinned: LookupFunction = (_, __, done) => done(null, addresses);
  const options = { signal, lookup: pinned, autoSelectFamily: true, agent: false, headers: { "user-agent": "goald" } };
  return new Promise((resolve, reject) =>
    (url.protocol === "https:" ? https : http).get(url, options, resolve).on("error", reject),
  );
}

async function readBody(response: IncomingMessage): Promise<string> {
  let body = "";
  for await (const text of response.setEncoding("utf8")) {
    body += text;
    if (body.length > MAX_BODY_LENGTH) break;
  }
  return body;
}

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: " ", amp: "&" };

const htmlToText = (html: string) =>
  html
    .replace(/<(script|style|svg)\b[\s\S]*?(<\/\1>|$)|<[^<>]*>/gi, "")
    .replace(/&(lt|gt|quot|#39|nbsp|amp);/g, (_, name: string) => ENTITIES[name] ?? "")
    .split("\n")
    .filter((line) => line.trim())
    .join("\n");
