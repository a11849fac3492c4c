import { setFlagsFromString } from "node:v8";
import { envFile } from "../../../base/config/stored-keys.ts";
import { improve } from "../../../evals/improve/lazy.ts";
import { installService, uninstallService } from "../../../operations/admin/service.ts";
import {
  type DaemonStatus,
  readDaemonStatus,
  startDaemon,
  stopDaemon,
} from "../../../operations/daemon-client/lifecycle.ts";
import { formatMessage } from "../../next-steps.ts";
import type { CommandContext } from "../context.ts";

const printStatus = ({ print }: CommandContext, status: DaemonStatus) =>
  print(status, () =>
    status.running ? `The daemon is running as process ${status.pid}.` : "The daemon is not running.",
  );

export const start = async (context: CommandContext) =>
  printStatus(context, await startDaemon(context.app.paths, context.caller));
export const stop = async ({ app, print }: CommandContext) =>
  print(await stopDaemon(app.paths), () => "The daemon is stopped.");
export const status = async (context: CommandContext) =>
  printStatus(context, await readDaemonStatus(context.app.paths));

export async function restart(context: CommandContext): Promise<void> {
  await stopDaemon(context.app.paths);
  await start(context);
}

/**
 * V8 flags that keep the idle daemon small. By default V8 grows its young generation to 32 MiB, uses as much again to
 * optimise the parsers' WebAssembly, and gives little of it back.
 */
const SMALL_FOOTPRINT =
  "--semi-space-growth-factor=1 --heap-growing-percent=20 --no-wasm-tier-up --no-wasm-dynamic-tiering";

export async function run({ caller, print }: CommandContext): Promise<void> {
  setFlagsFromString(SMALL_FOOTPRINT);
  const starting = import("../../../daemon/run.ts").then((module) =>
    module.runDaemon(caller.env, { improve, formatMessage }),
  );
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"])
    process.on(signal, () =>
      starting.then(
        ({ stop }) => stop(),
        () => {},
      ),
    );
  await (await starting).stopped;
  await print({ running: false, pid: null }, () => "");
  // Open client connections would keep the process alive. Exiting closes them, which tells the clients that it has
  // gone.
  process.exit(0);
}

export async function install({ app, caller, print }: CommandContext): Promise<void> {
  const service = installService(app.paths, caller);
  const lines = [
    `Wrote ${service.file}. The daemon starts when you next log in.`,
    `To hand it over now: goal daemon stop && ${service.start}`,
    ...(process.platform === "linux" ? ["To have it run while you are logged out: loginctl enable-linger"] : []),
    `It will not have your shell's keys. Put them in ${envFile(app.paths)} (mode 600), or set \`keyCommands\`.`,
  ];
  await print(service, () => lines.join("\n"));
}

export async function uninstall({ app, caller, print }: CommandContext): Promise<void> {
  await print(uninstallService(app.paths, caller), () => "The daemon no longer starts when you log in.");
}
