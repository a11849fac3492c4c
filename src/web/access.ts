import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { Context, Handler, MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";

const secret = () => randomBytes(32).toString("base64url");

// Digests, since the comparison takes constant time only on values of one length.
const digest = (text: string) => createHash("sha256").update(text).digest();
const isSame = (given: string | undefined, wanted: string) => timingSafeEqual(digest(given ?? ""), digest(wanted));

const forbidden = (message: string) => new HTTPException(403, { message });

function unauthorized(c: Context): HTTPException {
  c.header("WWW-Authenticate", "Bearer");
  const message = "The token is missing or out of date. Use the one in the link that `goal ui` printed.";
  return new HTTPException(401, { message });
}

/** The token that a request carries. It refuses a request that another page made. */
function bearerOf(c: Context): string | undefined {
  const { host, origin, authorization = "", "sec-fetch-site": site = "none" } = c.req.header();
  if ((origin && origin !== `http://${host}`) || !["same-origin", "none"].includes(site))
    throw forbidden("Requests from other pages are refused.");
  return /^Bearer +(\S+)$/i.exec(authorization)?.[1];
}

/** Who may use one run of the server. */
export function createAccess(port: number) {
  const token = secret();
  const ticket = secret();
  let isTicketSpent = false;

  const hosts = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port}`).host);

  /** Another site can point its own name at 127.0.0.1, but cannot hide that name. */
  const checkHost: MiddlewareHandler = (c, next) => {
    if (!hosts.includes(c.req.header("host") ?? "")) throw forbidden(`The host must be ${hosts.join(" or ")}.`);
    return next();
  };

  /** There is no cookie: a browser would send it to every other port of 127.0.0.1 too. */
  const checkCaller: MiddlewareHandler = (c, next) => {
    if (!isSame(bearerOf(c), token)) throw unauthorized(c);
    return next();
  };

  /** Gives the page the token in exchange for the one in its link, which may be the ticket that works once. */
  const signIn: Handler = (c) => {
    const given = bearerOf(c);
    const isTicket = !isTicketSpent && isSame(given, ticket);
    isTicketSpent ||= isTicket;
    if (!isTicket && !isSame(given, token)) throw unauthorized(c);
    return c.json({ token });
  };

  return { token, ticket, checkHost, checkCaller, signIn };
}

export type Access = ReturnType<typeof createAccess>;
