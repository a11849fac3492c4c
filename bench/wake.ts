// From the start of a submit's commit to the end of the claim's, with an idle consumer in another process.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { defineWorker } from "plainjob";
import { createApp } from "../src/operations/app.ts";
import { queueWithKeys } from "../src/operations/daemon-client/handover.ts";
import { followGoal } from "../src/operations/goals/follow.ts";
import { enqueueGoal } from "../src/state/queue/enqueue.ts";
import { findGoal } from "../src/state/queue/read.ts";
import { openBare, openPlainjob } from "./support/queues.ts";
import { median, report } from "./support/report.ts";
import { withScratchProject } from "./support/scratch-project.ts";

const RUNS = 41;
const POLLED_RUNS = 11;
const POLL_MS = 1000;
const REST_MS = 20;

/** The same in every process. */
const now = () => Number(process.hrtime.bigint()) / 1e6;

const CONSUMERS = {
  bare(folder: string) {
    const { next } = openBare(folder);
    const server = createServer((socket) =>
      socket.once("data", () => {
        next.get();
        socket.end("ok");
      }),
    );
    server.listen(join(folder, "wake.sock"), () => process.send("ready"));
  },
  plainjob(folder: string) {
    const { queue, logger } = openPlainjob(folder);
    defineWorker("goal", () => void process.send(now()), { queue, logger }).start();
    process.send("ready");
  },
};

async function withConsumer(name: keyof typeof CONSUMERS, work) {
  const folder = mkdtempSync(join(tmpdir(), "goal-bench-"));
  const child = fork(import.meta.filename, [name, folder]);
  try {
    await once(child, "message");
    return await work(folder, child);
  } finally {
    child.kill();
    await once(child, "close");
    rmSync(folder, { recursive: true });
  }
}

/** Ours and the bare one are both timed to the consumer's answer, which follows its claim's commit. */
const measureWoken = () =>
  withScratchProject({}, ({ goal, project, env }) =>
    withConsumer("bare", async (folder: string) => {
      const first = await goal("change nothing", "--run", "true", "--until", "true");
      const app = createApp(env);
      const caller = { folder: project, env, signal: new AbortController().signal, warn: console.error };
      const { text, spec } = findGoal(app.store, first.id);
      const { insert } = openBare(folder);

      async function submitOurs(): Promise<number> {
        let started = 0;
        const id = await queueWithKeys(app.paths, caller, spec, () => {
          started = now();
          return enqueueGoal(app.store, { text, priority: 0, spec });
        });
        const ms = now() - started;
        if (!findGoal(app.store, id).startedAt) throw new Error("The daemon answered before it had claimed.");

        await followGoal(app, caller, id, () => {});
        return ms;
      }

      async function submitBare(): Promise<number> {
        const socket = connect(join(folder, "wake.sock"));
        await once(socket, "connect");
        const started = now();
        insert.run(JSON.stringify(spec));
        socket.write("wake");
        await once(socket, "data");
        return now() - started;
      }

      const [ours, bare] = [[], []];
      while (ours.length < RUNS) {
        ours.push(await delay(REST_MS).then(submitOurs));
        bare.push(await delay(REST_MS).then(submitBare));
      }
      app.store.close();
      return { ours: median(ours), bare: median(bare), spec };
    }),
  );

const measurePolled = (spec: object) =>
  withConsumer("plainjob", async (folder: string, child) => {
    const { queue } = openPlainjob(folder);
    const times = [];
    while (times.length < POLLED_RUNS) {
      // Spread evenly over its time between polls.
      await delay((POLL_MS * (times.length + 0.5)) / POLLED_RUNS);
      const started = now();
      queue.add("goal", spec);
      times.push((await once(child, "message"))[0] - started);
    }
    queue.close();
    return median(times);
  });

const [taker, folder] = process.argv.slice(2);
if (taker) {
  CONSUMERS[taker](folder);
} else {
  const { ours, bare, spec } = await measureWoken();
  const row = { ours, unit: "ms", better: "lower" } as const;
  report({ ...row, name: "submit to claim", beside: bare, against: "a bare socket wake", target: 2 });
  report({ ...row, name: "submit to claim, to the peer", beside: await measurePolled(spec), against: "plainjob" });
}
