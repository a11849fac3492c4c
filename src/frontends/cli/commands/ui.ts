import { spawn } from "node:child_process";
import { UserError } from "../../../base/errors.ts";
import type { Caller } from "../../../operations/caller.ts";
import { serveDashboard } from "../../web/server.ts";
import type { CommandContext } from "../context.ts";

export async function ui(
  { app, caller, print }: CommandContext,
  options: { port?: string; open: boolean },
): Promise<void> {
  const { url, singleUseUrl, close } = await serveDashboard(app, caller, parsePort(options.port));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, close);

  await print({ url }, () => `The dashboard is at ${url} until you press Ctrl-C.`);
  if (options.open) openBrowser(caller, singleUseUrl);
}

function parsePort(given: string | undefined): number | undefined {
  if (given === undefined) return undefined;
  if (/^\d{1,5}$/.test(given.trim()) && Number(given) <= 65_535) return Number(given);
  throw new UserError(`--port: ${JSON.stringify(given)} is not a number from 0 to 65535.`);
}

function findBrowserCommand(env: NodeJS.ProcessEnv): string {
  if (env.BROWSER) return env.BROWSER;
  if (process.platform === "darwin") return "open";
  return env.WSL_DISTRO_NAME ? "wslview" : "xdg-open";
}

function openBrowser({ env, warn }: Caller, url: string): void {
  const warnOfFailure = () => warn("No browser could be opened. Open the link yourself, or name one in BROWSER.");

  spawn(findBrowserCommand(env), [url], { env, detached: true, stdio: "ignore" })
    .on("error", warnOfFailure)
    .on("exit", (code) => code && warnOfFailure())
    .unref();
}
