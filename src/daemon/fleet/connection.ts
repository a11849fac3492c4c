import { deserializeError, type Packet, serializeError } from "./protocol.ts";
import type { TreeTransfer } from "./tree-transfer.ts";

// biome-ignore lint/suspicious/noExplicitAny: only `any` admits methods with every kind of argument
export type RpcMethods = Record<string, (...args: any[]) => unknown>;

/** One side of a line: its git objects, what the other side may call, and its way of sending. */
interface ConnectionDeps {
  trees: TreeTransfer;
  methods: RpcMethods;
  post(seq: number, packet: Packet): void;
}

/** The task has passed to another worker, or is no longer wanted. */
export class ConnectionClosed extends Error {}

/**
 * Calls in both directions between the daemon and the holder of one task, each handled once and in order. Once it is
 * cut nothing more is handled, which is what keeps an earlier holder's writes out.
 */
export class TaskConnection<PeerMethods extends RpcMethods> {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private readonly calls = new Map<number, { resolve(result: never): void; reject(error: unknown): void }>();
  private readonly outOfOrder = new Map<number, Packet>();
  private readonly counts = { calls: 0, sent: 0, received: 0 };
  private sending = Promise.resolve();
  private handling = Promise.resolve();
  private readonly deps: ConnectionDeps;

  constructor(deps: ConnectionDeps) {
    this.deps = deps;
  }

  call<Name extends keyof PeerMethods & string>(method: Name, ...args: Parameters<PeerMethods[Name]>) {
    return new Promise<Awaited<ReturnType<PeerMethods[Name]>>>((resolve, reject) => {
      this.signal.throwIfAborted();
      const id = this.counts.calls++;
      this.calls.set(id, { resolve, reject });
      this.send({ method, args, id });
    });
  }

  /** A call that is not waited for. It is done before anything that is sent later. */
  notify<Name extends keyof PeerMethods & string>(method: Name, ...args: Parameters<PeerMethods[Name]>): void {
    this.send({ method, args });
  }

  receive(seq: number, packet: Packet): void {
    if (seq >= this.counts.received) this.outOfOrder.set(seq, packet);

    for (;;) {
      const next = this.outOfOrder.get(this.counts.received);
      if (!next) return;

      this.outOfOrder.delete(this.counts.received++);
      this.handling = this.handling.then(() => this.handle(next)).catch((error: unknown) => this.close(error));
    }
  }

  close(reason: unknown = new ConnectionClosed("The line to the worker was cut.")): void {
    this.controller.abort(reason);
    for (const { reject } of this.calls.values()) reject(this.signal.reason);
    this.calls.clear();
  }

  private send(given: Packet): void {
    // A conversation may have grown by the time its turn comes.
    const packet: Packet = JSON.parse(JSON.stringify(given));
    const post = (each: Packet) => {
      if (!this.signal.aborted) this.deps.post(this.counts.sent++, each);
    };

    this.sending = this.sending
      .then(async () => {
        const parts = await this.deps.trees.pack(packet);
        for (const [index, part] of parts.entries()) post({ method: "pack", args: [part, index === parts.length - 1] });
        post(packet);
      })
      .catch((error: unknown) => this.close(error));
  }

  private async handle(packet: Packet): Promise<void> {
    if (this.signal.aborted) return;
    const { trees, methods } = this.deps;
    trees.markShared(packet);

    if ("answers" in packet) {
      const call = this.calls.get(packet.answers);
      this.calls.delete(packet.answers);
      return packet.fault ? call?.reject(deserializeError(packet.fault)) : call?.resolve(packet.result as never);
    }

    const { method, args, id } = packet;
    if (method === "pack") return trees.receivePart(String(args[0]), Boolean(args[1]));
    const run = async () => {
      if (!Object.hasOwn(methods, method)) throw new Error(`The other end asked for "${method}", which is unknown.`);
      return methods[method]?.(...args);
    };
    if (id === undefined) return void (await run());

    run().then(
      (result) => this.send({ answers: id, result }),
      (error: unknown) => this.send({ answers: id, fault: serializeError(error) }),
    );
  }
}
