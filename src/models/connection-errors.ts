import { networkInterfaces } from "node:os";
import { isLoopbackHost } from "../base/config/billing.ts";
import { nextStep } from "../base/next-step.ts";
import type { Endpoint } from "./endpoint.ts";
import { ModelError } from "./model.ts";
import { PROXY_REFUSED } from "./transport.ts";

const NO_NETWORK = ["ENETUNREACH", "ENETDOWN"];
const UNKNOWN_HOST = ["ENOTFOUND", "EAI_AGAIN"];
const BAD_CERTIFICATE = /CERT|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$/;
const LINK_LOCAL = /^(169\.254\.|fe80:)/;

/**
 * Explains why no connection could be made. Being offline counts as an outage, which is worth waiting for. Any other
 * cause probably needs the user to act.
 */
export function toConnectionError(
  error: NodeJS.ErrnoException,
  endpoint: Endpoint,
  isOnline = hasNetwork(),
): ModelError {
  const { proxy } = endpoint;
  const address = new URL(endpoint.baseUrl);
  const route = proxy ? `${address.host}, through the proxy ${proxy.url.host},` : address.host;
  const { code = "", message } = error;
  const what = code === "EPROTO" ? "the TLS handshake failed" : message.trim() || code;
  const cause = `The connection to ${endpoint.spec} at ${route} failed: ${what}.`;

  const isOffline = !isLoopbackHost((proxy?.url ?? address).hostname) && (!isOnline || NO_NETWORK.includes(code));
  if (isOffline) return new ModelError("outage", `${cause} This machine has no network.`);

  const nextSteps = BAD_CERTIFICATE.test(code) ? [nextStep("After you set it", "restartDaemon")] : [];
  return new ModelError("unreachable", `${cause} ${suggestFix(code, endpoint)}`, { nextSteps });
}

function suggestFix(code: string, { baseUrl, addressVariable, provider, proxy }: Endpoint): string {
  const address = `${new URL(baseUrl).origin} is the right address (${addressVariable ?? `providers.${provider}.baseUrl`})`;

  if (proxy && !BAD_CERTIFICATE.test(code)) {
    const what = code === PROXY_REFUSED ? "user name and password" : "address";
    return `Check the ${what} in ${proxy.variable}. To go without the proxy, add ${new URL(baseUrl).hostname} to NO_PROXY.`;
  }
  if (UNKNOWN_HOST.includes(code)) return `The host is unknown. Check your DNS or VPN, and that ${address}.`;
  if (BAD_CERTIFICATE.test(code)) {
    const trust = "set NODE_EXTRA_CA_CERTS to its file";
    return `The certificate was not accepted. Check that ${address}. If a private authority signed it, ${trust}.`;
  }
  if (code === "EPROTO") return `The server may speak only http://. Check that ${address}.`;
  const refusal = code === "ECONNREFUSED" ? "The connection was refused. " : "";
  return `${refusal}Check that the server is running, and that ${address}.`;
}

/** A network interface that is not connected has at most a link-local address. */
function hasNetwork(): boolean {
  const addresses = Object.values(networkInterfaces()).flatMap((each) => each ?? []);
  return addresses.some(({ internal, address }) => !internal && !LINK_LOCAL.test(address));
}
