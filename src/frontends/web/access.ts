import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";

const createSecret = () => randomBytes(32).toString("base64url");

// Digests, since the comparison takes constant time only on values of one length.
const digest = (text: string) => createHash("sha256").update(text).digest();
const isSameSecret = (given: string | undefined, wanted: string) =>
  timingSafeEqual(digest(given ?? ""), digest(wanted));

const forbidden = (message: string) => new HTTPException(403, { message });

/** Who may use one run of the server. */
export function createAccess(port: number) {
  const token = createSecret();
  const ticket = createSecret();
  let isTicketSpent = false;

  const hosts = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port}`).host);

  /** Another site can point its own name at 127.0.0.1, but cannot hide that name. */
  const checkHost: MiddlewareHandler = (c, next) => {
    if (!hosts.includes(c.req.header("host") ?? "")) throw forbidden(`The host must be ${hosts.join(" or ")}.`);
    return next();
  };

  /** There is no cookie: a browser would send it to every other port of 127.0.0.1 too. */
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

  /** The token for the page that a link opens, if the link has the token or the ticket, which works once. */
  function redeemLink(given: string | undefined): string | undefined {
    const isTicket = !isTicketSpent && isSameSecret(given, ticket);
    isTicketSpent ||= isTicket;
    return isTicket || isSameSecret(given, token) ? token : undefined;
  }

  return { token, ticket, checkHost, checkCaller, tokenFor: redeemLink };
}

export type Access = ReturnType<typeof createAccess>;
