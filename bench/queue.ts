// Enqueue, and claim + complete, beside plainjob and a bare loop. They take turns, so that a slow disk hits all alike.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bare, ours, plainjob, type Queue } from "./support/queues.ts";
import { median, report } from "./support/report.ts";
import { sampleGoal } from "./support/sample.ts";

const WAITING = 100_000;
const MANY_WAITING = 1_000_000;
const FILL_AT_ONCE = 10_000;
const ROUNDS = 7;
/** Enough for a turn to pay for its share of SQLite's checkpoints. */
const TURN = 500;

const sample = await sampleGoal();
const scratch = mkdtempSync(join(tmpdir(), "goal-bench-"));

function repeat(times: number, work: () => void): void {
  for (let done = 0; done < times; done++) work();
}

function filled(open: typeof ours, count: number): Queue {
  const queue = open(mkdtempSync(join(scratch, "queue-")), sample);
  repeat(count / FILL_AT_ONCE, () => queue.inOneCommit(() => repeat(FILL_AT_ONCE, queue.add)));
  queue.checkpoint();
  return queue;
}

function turn(work: () => void) {
  const [started, before] = [performance.now(), process.cpuUsage()];
  repeat(TURN, work);
  const { user, system } = process.cpuUsage(before);
  return { rate: (1000 * TURN) / (performance.now() - started), processorUs: (user + system) / TURN };
}

function measure(queues: Queue[], work: "add" | "take") {
  const [, ...rounds] = Array.from({ length: ROUNDS + 1 }, () => queues.map((queue) => turn(queue[work])));
  return queues.map((_, index) => ({
    rate: median(rounds.map((round) => round[index].rate)),
    processorUs: Math.round(median(rounds.map((round) => round[index].processorUs))),
  }));
}

try {
  const queues = [...[ours, plainjob, bare].map((open) => filled(open, WAITING)), filled(ours, MANY_WAITING)];

  for (const [name, work, target] of [
    ["enqueue", "add", 1],
    ["claim + complete", "take", 0.9],
  ] as const) {
    const [own, peer, limit, crowded] = measure(queues, work);
    const compare = (name: string, one: typeof own, other: typeof own, against: string, target?: number) => {
      const detail = { processorUs: one.processorUs, besideProcessorUs: other.processorUs };
      report({ name, ours: one.rate, beside: other.rate, against, unit: "/s", better: "higher", target, detail });
    };
    compare(name, own, peer, "plainjob", target);
    compare(`${name}, to the limit`, own, limit, "a bare loop");
    compare(`${name}, 1,000,000 waiting`, crowded, own, "100,000 waiting", 0.8);
  }
  for (const queue of queues) queue.close();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
