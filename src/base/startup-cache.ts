import {
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";

// Keeps what is slow to make at every start, such as compiled code, in the state folder. Any of it may be lost.

declare const BUILD_ID: string | undefined;

/** Differs between any two builds of the command. The library has none. */
export const buildId = typeof BUILD_ID === "string" ? BUILD_ID : undefined;

const cacheFile = (state: string, name: string) => join(state, "quick-start", name);

/** What was kept under this name, if it was made from the same `origin` and is whole. */
export function readStartupCache(state: string, name: string, version: string): Buffer | undefined {
  const bytes = readOwnFile(cacheFile(state, name));
  const header = Buffer.from(`${version}\0`);
  if (!bytes?.subarray(0, header.length).equals(header)) return undefined;

  const middle = (header.length + bytes.length) >> 1;
  const content = bytes.subarray(header.length, middle);
  return content.length && content.equals(bytes.subarray(middle)) ? content : undefined;
}

export function writeStartupCache(state: string, name: string, version: string, make: () => Buffer): void {
  // `goal --help` is no reason to make a state folder.
  if (!existsSync(join(state, "goal.db"))) return;

  const file = cacheFile(state, name);
  const partial = `${file}.${process.pid}`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    // V8 would run damaged code, and comparing two copies is quicker than loading a hash function.
    const content = make();
    writeFileSync(partial, Buffer.concat([Buffer.from(`${version}\0`), content, content]), { mode: 0o600 });
    renameSync(partial, file);
  } catch {
    if (existsSync(partial)) rmSync(partial);
  }
}

function readOwnFile(file: string): Buffer | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r");
    return fstatSync(descriptor).uid === process.getuid?.() ? readFileSync(descriptor) : undefined;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
