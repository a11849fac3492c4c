import type { JobsOptions, Queue, Worker, WorkerOptions } from "bullmq";
import { errorMessage, UserError } from "../../base/errors.ts";

/** The queue on which the daemon receives its workers' messages. */
export const DAEMON_INBOX = "goal-daemon";

export type BrokerConsumer = Pick<Worker, "close">;

/** The message queues that connect the daemon to a fleet's workers. They use BullMQ, on Postgres or Redis. */
export interface Broker {
  add(queue: string, data: unknown, options?: Pick<JobsOptions, "jobId" | "priority">): Promise<void>;
  consume<Data>(queue: string, concurrency: number, handle: (data: Data) => Promise<void>): BrokerConsumer;
  /** Deletes a queue that nobody will read again. */
  drop(queue: string): Promise<void>;
  close(): Promise<void>;
}

// BullMQ's defaults take over a minute to notice a dead worker, and abandon a job when it stalls for the second time.
const TAKEOVER = { lockDuration: 4000, stalledInterval: 2000, maxStalledCount: 1000, runRetryDelay: 500 };
const CONNECT_TIMEOUT_MS = 5000;
/** The first connection to a database also creates its tables, which takes longer. */
const READY_TIMEOUT_MS = 20_000;

export const formatBrokerAddress = (url: string) => (URL.canParse(url) && new URL(url).host) || "the fleet's address";

/** When a host has several addresses and all of them fail, Node's error has an empty message. */
const describeUnreachable = (url: string, error: unknown) =>
  `${formatBrokerAddress(url)} cannot be reached: ${errorMessage(error) || "no connection"}`;

async function loadBackend(url: string) {
  const isPostgres = /^postgres(ql)?:\/\//.test(url);
  if (!isPostgres && !/^rediss?:\/\//.test(url))
    throw new UserError("A fleet's address is a postgres:// or redis:// URL.");

  const driver = isPostgres ? "pg" : "ioredis";
  const [bullmq] = await Promise.all([import("bullmq"), import(driver)]).catch(() => {
    throw new UserError(`A fleet needs two more packages beside goald: npm install --global bullmq@6 ${driver}`);
  });
  // BullMQ's classes are typed for Redis, but accept either backend.
  const factory = (isPostgres ? bullmq.createPostgresBackend : undefined) as undefined;
  const connection = (max: number) =>
    (isPostgres
      ? { connectionString: url, migrate: true, max, connectionTimeoutMillis: CONNECT_TIMEOUT_MS }
      : { url }) as WorkerOptions["connection"];
  return { bullmq, factory, connection };
}

function untilReady(queue: Queue): Promise<unknown> {
  let timer: NodeJS.Timeout;
  return new Promise((resolve, reject) => {
    timer = setTimeout(() => reject(new Error("it does not answer")), READY_TIMEOUT_MS);
    queue.once("error", reject).waitUntilReady().then(resolve, reject);
  }).finally(() => clearTimeout(timer));
}

/** Rejects if the server cannot be reached now. Later faults go to `report`, and the broker reconnects by itself. */
export async function openBroker(url: string, report: (problem: string) => void): Promise<Broker> {
  const { bullmq, factory, connection } = await loadBackend(url);
  const onError = (error: Error) => report(describeUnreachable(url, error));
  const queues = new Map<string, Queue>();
  const workers: Worker[] = [];

  const forget = (name: string) => {
    const closing = queues.get(name)?.close();
    queues.delete(name);
    closing?.catch(() => {});
  };
  const use = async (name: string, work: (queue: Queue) => Promise<unknown>) => {
    const queue =
      queues.get(name) ?? new bullmq.Queue(name, { connection: connection(1) }, factory).on("error", onError);
    queues.set(name, queue);
    // A BullMQ queue whose first connection failed never reconnects, so it is dropped and created again on next use.
    await work(queue).catch((error: unknown) => {
      forget(name);
      throw error;
    });
  };

  await use(DAEMON_INBOX, untilReady).catch((error: unknown) => {
    throw new Error(describeUnreachable(url, error));
  });

  return {
    add(name, data, options) {
      // The data is sent as a string, because Postgres rejects a NUL character in JSON.
      const job = { json: JSON.stringify(data) };
      return use(name, (queue) => queue.add("goal", job, { ...options, removeOnComplete: true, removeOnFail: true }));
    },

    consume(name, concurrency, handle) {
      const options = { ...TAKEOVER, concurrency, connection: connection(2) };
      const worker = new bullmq.Worker(name, ({ data }) => handle(JSON.parse(data.json)), options, factory);
      workers.push(worker.on("error", onError));
      return worker;
    },

    drop: (name) => use(name, (queue) => queue.obliterate({ force: true })).then(() => forget(name), onError),

    async close() {
      await Promise.allSettled([
        ...workers.map((worker) => worker.close(true)),
        ...[...queues.values()].map((queue) => queue.close()),
      ]);
    },
  };
}
