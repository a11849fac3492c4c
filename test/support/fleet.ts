import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { openStore } from "../../src/state/store/store.ts";
import { scratch } from "./scratch.ts";
import { createDaemonWorld, GOAL, KEY } from "./world.ts";

/** A world whose daemon has the model's name. Only its workers have the address and the key. */
export async function createFleetWorld(url, { settings, ...options }) {
  const env = { OPENAI_API_KEY: "", OPENAI_BASE_URL: "" };
  const world = await createDaemonWorld({
    ...options,
    env,
    server: { key: KEY },
    settings: { ...settings, fleet: url },
  });
  await world.goal("daemon", "start");

  // For what a test polls, as a command each time would cost more than the fleet itself.
  const store = openStore(world.state);
  onTestFinished(() => void store.close());

  /** Resolves once it has joined, or has exited. */
  async function startWorker(name, { slots = 1, flags = [], command = GOAL } = {}) {
    const home = scratch();
    const own = { HOME: home, GOAL_HOME: home, OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${world.model.url}/v1` };
    const args = [command, "worker", "--connect", url, "--name", name, "--concurrency", String(slots), ...flags];
    const child = spawn(process.execPath, args, { cwd: home, env: { ...process.env, ...own } });
    const closed = once(child, "close");
    onTestFinished(() => child.kill("SIGKILL") && closed);

    const said = watchOutput(child.stderr, "joined");
    await Promise.race([said.awaited, closed]);
    return { child, closed, home, said: said.all };
  }

  const events = async (id, type) => (await world.goal("logs", id)).filter((event) => event.type === type);
  const placesOf = async (id) => (await events(id, "attempt.placed")).map(({ worker }) => worker);
  return { ...world, store, startWorker, events, placesOf };
}

/** Reads a stream to its end. `awaited` resolves once it has had these words. */
export function watchOutput(stream, words) {
  let text = "";
  const awaited = new Promise((resolve) =>
    stream.on("data", (more) => {
      text += more;
      if (text.includes(words)) resolve();
    }),
  );
  return { awaited, all: () => text };
}
