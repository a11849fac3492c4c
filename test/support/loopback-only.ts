import { Socket } from "node:net";
import { join } from "node:path";
import { expect, vi } from "vitest";

/** Variables for `goal daemon run`, which keep that daemon from reaching any other machine. */
export const LOOPBACK_ONLY = { NODE_OPTIONS: `--require "${join(import.meta.dirname, "loopback-only.cjs")}"` };

/** For `beforeEach`: stops any connection of this process beyond 127.0.0.1, and fails the test if one was tried. */
export function allowOnlyLoopback() {
  const others = [];
  const { connect } = Socket.prototype;
  const spy = vi.spyOn(Socket.prototype, "connect").mockImplementation(function (...args) {
    const [{ host, path }] = args.flat();
    if (path || host === "127.0.0.1") return connect.apply(this, args);
    others.push(host);
    throw new Error(`A test tried to reach ${host}.`);
  });

  return () => {
    spy.mockRestore();
    expect(others).toEqual([]);
  };
}
