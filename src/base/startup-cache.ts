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

// Caches what would slow down every start of the command, such as compiled code and parsed settings. The entries are
// files in the state folder, and losing one costs only time.

declare const BUILD_ID: string | undefined;

/** Differs between any two builds of the command. The library has none. */
export const buildId = typeof BUILD_ID === "string" ? BUILD_ID : undefined;

const cacheFile = (state: string, name: string) => join(state, "quick-start", name);

/** Returns the cached bytes, unless they are missing, damaged or were written for another `version`. */
export function readStartupCache(state: string, name: string, version: string): Buffer | undefined {
  const bytes = readOwnFile(cacheFile(state, name));
  const header = Buffer.from(`${version}\0`);
  if (!bytes?.subarray(0, header.length).equals(header)) return undefined;

  const middle = (header.length + bytes.length) >> 1;
  const content = bytes.subarray(header.length, middle);
  return content.length && content.equals(bytes.subarray(middle)) ? content : undefined;
}

export function writeStartupCache(state: string, name: string, version: string, make: () => Buffer): void {
  // A command such as `--help` should not create the state folder.
  if (!existsSync(join(state, "goal.db"))) return;

  const file = cacheFile(state, name);
  const partial = `${file}.${process.pid}`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    // The content is stored twice to detect damage, which V8 would not notice. Comparing the copies is quicker than
    // loading a hash function.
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
