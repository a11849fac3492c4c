import { createRequire } from "node:module";

/** The command's build replaces this file, so that version 12's JavaScript is part of the bundle. */
export const requireDriver: (name: string) => unknown = createRequire(import.meta.url);
