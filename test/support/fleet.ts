import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { openStore } from "../../src/state/store/store.ts";
import { scratch } from "./scratch.ts";
import { createDaemonWorld, GOAL, KEY } from "./world.ts";

/** Creates a world whose attempts run on fleet workers. Only the workers get the model's address and key. */
export async function createFleetWorld(url, { settings, ...options }) {
  const env = { OPENAI_API_KEY: "", OPENAI_BASE_URL: "" };
  const world = await createDaemonWorld({
    ...options,
    env,
    server: { key: KEY },
    settings: { ...settings, fleet: url },
  });
  await world.goal("daemon", "start");

  // Tests poll the store directly, because running a command for every poll is too slow.
  const store = openStore(world.state);
  onTestFinished(() => void store.close());

  /** Starts `goal worker`. Resolves once the worker has joined the fleet, or has exited. */
  async function startWorker(name, { slots = 1, flags = [], command = GOAL, env } = {}) {
    const home = scratch();
    const own = { HOME: home, GOAL_HOME: home, OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${world.model.url}/v1` };
    const args = [command, "worker", "--connect", url, "--name", name, "--concurrency", String(slots), ...flags];
    const child = spawn(process.execPath, args, { cwd: home, env: { ...process.env, ...own, ...env } });
    const closed = once(child, "close");
    onTestFinished(() => child.kill("SIGKILL") && closed);

    const stderr = watchOutput(child.stderr, "joined");
    await Promise.race([stderr.found, closed]);
    return { child, closed, home, stderr: stderr.all };
  }

  const events = async (id, type) => (await world.goal("logs", id)).filter((event) => event.type === type);
  const workersOf = async (id) => (await events(id, "attempt.placed")).map(({ worker }) => worker);
  return { ...world, store, startWorker, events, workersOf };
}

/** Collects a stream's text. `found` resolves once the text contains these words. */
export function watchOutput(stream, words) {
  let text = "";
  const found = new Promise((resolve) =>
    stream.on("data", (more) => {
      text += more;
      if (text.includes(words)) resolve();
    }),
  );
  return { found, all: () => text };
}
