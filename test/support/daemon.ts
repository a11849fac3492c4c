import { expect } from "vitest";
import { openStore } from "../../src/state/store/store.ts";

/** For what announces itself with no event that a test can wait on, such as a slot or a process's end. */
export const eventually = (look) => expect.poll(look, { timeout: 30_000, interval: 50 });

/** Kills the world's daemon as a power cut would. */
export async function killDaemon(world) {
  process.kill((await world.goal("daemon", "status")).pid, "SIGKILL");
  await eventually(() => world.goal("daemon", "status")).toMatchObject({ running: false });
}

/** Stands in for time that a test cannot wait for. */
export function runSql(world, ...statements) {
  const store = openStore(world.state);
  for (const statement of statements) store.sql(statement).run();
  store.close();
}

/** A reply that the model holds back until the test gives it. */
export function deferredReply() {
  let give;
  const reply = new Promise((resolve) => {
    give = resolve;
  });
  return { reply, give };
}

/** Options for a goal that needs no model. */
export const createsFile = (file) => ["--run", `echo ${file} > ${file}`];
export const FAILING = ["--run", "false", "--attempts", 1];
