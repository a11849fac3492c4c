import { AsyncLocalStorage } from "node:async_hooks";
import { deserializeError, type Packet, serializeError } from "./protocol.ts";
import type { TreeTransfer } from "./tree-transfer.ts";

// biome-ignore lint/suspicious/noExplicitAny: only `any` admits methods with every kind of argument
export type RpcMethods = Record<string, (...args: any[]) => unknown>;

/**
 * What one end of a connection needs: its git objects, the methods that its peer may call, and a way to send packets.
 */
interface ConnectionDeps {
  trees: TreeTransfer;
  methods: RpcMethods;
  sendPacket(seq: number, packet: Packet): void;
}

/** The task has passed to another worker, or is no longer wanted. */
export class ConnectionClosed extends Error {}

const calling = new AsyncLocalStorage<unknown>();

/** The connection whose call is being served, if any. */
export const getCallingConnection = <PeerMethods extends RpcMethods>() =>
  calling.getStore() as TaskConnection<PeerMethods> | undefined;

/**
 * Two-way remote procedure calls between the daemon and the worker that holds one task. Each packet is handled once and
 * in order. A closed connection handles nothing more, so a worker that has lost its task cannot write for it.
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

  /** Calls a method without waiting for a result. The peer finishes the call before it handles any later packet. */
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

  close(reason: unknown = new ConnectionClosed("The connection to the worker was closed.")): void {
    this.controller.abort(reason);
    for (const { reject } of this.calls.values()) reject(this.signal.reason);
    this.calls.clear();
  }

  private send(given: Packet): void {
    // The packet is copied now, because a conversation in it may grow before the packet is sent.
    const packet: Packet = JSON.parse(JSON.stringify(given));
    const sendPacket = (each: Packet) => {
      if (!this.signal.aborted) this.deps.sendPacket(this.counts.sent++, each);
    };

    this.sending = this.sending
      .then(async () => {
        const parts = await this.deps.trees.pack(packet);
        for (const [index, part] of parts.entries())
          sendPacket({ method: "pack", args: [part, index === parts.length - 1] });
        sendPacket(packet);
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
      return calling.run(this, () => methods[method]?.(...args));
    };
    if (id === undefined) return void (await run());

    run().then(
      (result) => this.send({ answers: id, result }),
      (error: unknown) => this.send({ answers: id, fault: serializeError(error) }),
    );
  }
}
