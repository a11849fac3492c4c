import { isUtf8 } from "node:buffer";
import { accessSync, constants, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { relative, sep } from "node:path";

const BYTE_ORDER_MARK = "\uFEFF";

/** Whether this is a writable TypeScript file of the project itself, in valid UTF-8. */
export function isEditable(root: string, file: string): boolean {
  if (!/\.([cm]?ts|tsx)$/.test(file)) return false;

  try {
    const folders = relative(root, realpathSync(file)).split(sep);
    if (folders.includes("..") || folders.includes("node_modules")) return false;

    accessSync(file, constants.W_OK);
    return isUtf8(readFileSync(file));
  } catch {
    return false;
  }
}

/** Writes into the existing file, which keeps its mode, and puts back the byte-order mark that the compiler drops. */
export function overwriteSource(file: string, text: string): void {
  const mark = readFileSync(file, "utf8").startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  writeFileSync(file, mark + text);
}
