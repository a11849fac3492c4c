import { expect } from "vitest";
import { openStore } from "../../src/state/store/store.ts";

/** Polls until the assertion holds. Use it where no event can be awaited, such as for the end of a process. */
export const eventually = (look) => expect.poll(look, { timeout: 30_000, interval: 50 });

/** Kills the world's daemon with SIGKILL, and waits until it is gone. */
export async function killDaemon(world) {
  process.kill((await world.goal("daemon", "status")).pid, "SIGKILL");
  await eventually(() => world.goal("daemon", "status")).toMatchObject({ running: false });
}

/** Runs SQL on the world's database, usually to move a timestamp so that the test need not wait. */
export function runSql(world, ...statements) {
  const store = openStore(world.state);
  for (const statement of statements) store.sql(statement).run();
  store.close();
}

/** A model reply that stays pending until the test calls `resolve` with it. */
export function deferredReply() {
  let resolve;
  const reply = new Promise((settle) => {
    resolve = settle;
  });
  return { reply, resolve };
}

/** Command-line options for a goal that creates this file without a model. */
export const createsFile = (file) => ["--run", `echo ${file} > ${file}`];
export const FAILING = ["--run", "false", "--attempts", 1];
