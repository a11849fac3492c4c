import type { Caller } from "../../operations/caller.ts";
import type { Event } from "../../state/trace/event.ts";
import { Progress } from "./render/progress.ts";

/** For work that the command does itself. Ctrl-C aborts it with this message, so that it can clean up. */
export function interruptible<Result>(caller: Caller, message: string, work: (caller: Caller) => Promise<Result>) {
  const controller = new AbortController();
  const interrupt = () => controller.abort(new Error(message));
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt).on("SIGHUP", interrupt);
  return work({ ...caller, signal: controller.signal });
}

export function withProgress<Result>(
  caller: Caller,
  work: (caller: Caller) => Promise<Result>,
  interrupted = "Interrupted. Nothing was changed.",
): Promise<Result> {
  const progress = new Progress();
  const watch = (event: Event) => progress.show({ ...event, time: new Date().toISOString() });
  return interruptible({ ...caller, watch }, interrupted, work).finally(() => progress.stop());
}
