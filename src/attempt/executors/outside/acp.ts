import { PassThrough } from "node:stream";
import { ndJsonStream, type Stream } from "@agentclientprotocol/sdk";
import { errorMessage } from "../../../base/errors.ts";
import { runAcpSession } from "./acp-session.ts";
import { type AgentLauncher, type AgentReport, reportUnexpectedExit } from "./launch.ts";
import type { AcpContext } from "./permission.ts";

/** How long an agent may take to exit by itself after its stdin is closed. */
const EXIT_GRACE_MS = 1000;

/** Runs an agent that speaks the Agent Client Protocol. Its processes are gone when this returns or throws. */
export async function runAcp(launcher: AgentLauncher, prompt: string, context: AcpContext): Promise<AgentReport> {
  const { deadline } = context.ports;
  const pipes = { input: new PassThrough(), output: new PassThrough() };
  const [stop, halt] = [new AbortController(), new AbortController()];
  const signal = AbortSignal.any([deadline, stop.signal, halt.signal]);

  const exited = launcher
    .run({ pipes, signal })
    .catch((error: unknown) => {
      if (!signal.aborted) halt.abort(error);
    })
    .finally(() => pipes.output.end());

  const outcome = await runAcpSession(toAcpStream(pipes), launcher, prompt, context, (error) =>
    halt.abort(error),
  ).catch(errorMessage);
  const hasExited = pipes.output.writableEnded;

  pipes.input.end();
  const timer = setTimeout(() => stop.abort(), EXIT_GRACE_MS);
  const result = await exited;
  clearTimeout(timer);

  deadline.throwIfAborted();
  halt.signal.throwIfAborted();
  if (typeof outcome !== "string") return outcome;
  if (result && hasExited) return reportUnexpectedExit(launcher, result);

  const why = launcher.shorten(`${outcome}\n${result?.output ?? ""}`);
  return { report: `The agent ${launcher.name} failed: ${why}`, ending: "failed" };
}

/** Does not use `Readable.toWeb`, which on Node 20 can throw an uncaught error when data arrives after a cancel. */
function toAcpStream({ input, output }: Record<"input" | "output", PassThrough>): Stream {
  const chunks: AsyncIterator<Uint8Array> = output[Symbol.asyncIterator]();
  return ndJsonStream(
    new WritableStream({
      write(chunk) {
        if (input.writable) input.write(chunk);
      },
    }),
    new ReadableStream({
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
    }),
  );
}
