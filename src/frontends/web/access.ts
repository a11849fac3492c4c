import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";

const createSecret = () => randomBytes(32).toString("base64url");

// Secrets are compared by their digests, because `timingSafeEqual` needs values of equal length.
const digest = (text: string) => createHash("sha256").update(text).digest();
const isSameSecret = (given: string | undefined, wanted: string) =>
  timingSafeEqual(digest(given ?? ""), digest(wanted));

const forbidden = (message: string) => new HTTPException(403, { message });

/** Creates the secrets for one run of the server, and the middleware that checks each request. */
export function createAccess(port: number) {
  const token = createSecret();
  const ticket = createSecret();
  let isTicketSpent = false;

  const hosts = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port}`).host);

  /**
   * Stops DNS rebinding. Another site can point its name at 127.0.0.1, but that name still appears in the Host header.
   */
  const checkHost: MiddlewareHandler = (c, next) => {
    if (!hosts.includes(c.req.header("host") ?? "")) throw forbidden(`The host must be ${hosts.join(" or ")}.`);
    return next();
  };

  /** Requires the bearer token. A cookie is not used, because a browser would send it to every port of 127.0.0.1. */
  const checkCaller: MiddlewareHandler = (c, next) => {
    const { host, origin, authorization = "", "sec-fetch-site": site = "none" } = c.req.header();
    if ((origin && origin !== `http://${host}`) || !["same-origin", "none"].includes(site))
      throw forbidden("Requests from other pages are refused.");

    if (!isSameSecret(/^Bearer +(\S+)$/i.exec(authorization)?.[1], token)) {
      c.header("WWW-Authenticate", "Bearer");
      const message = "The token is missing or out of date. Use the one in the link that `goal ui` printed.";
      throw new HTTPException(401, { message });
    }
    return next();
  };

  /** Returns the API token if a link holds either that token or the single-use ticket. */
  function redeemLink(given: string | undefined): string | undefined {
    const isTicket = !isTicketSpent && isSameSecret(given, ticket);
    isTicketSpent ||= isTicket;
    return isTicket || isSameSecret(given, token) ? token : undefined;
  }

  return { token, ticket, checkHost, checkCaller, redeemLink };
}

export type Access = ReturnType<typeof createAccess>;
