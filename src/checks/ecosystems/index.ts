import type { Ecosystem, ToolReader } from "../ecosystem.ts";
import { cmake } from "./cmake/index.ts";
import { go } from "./go/index.ts";
import { gradle } from "./gradle/index.ts";
import { make } from "./make/index.ts";
import { maven } from "./maven/index.ts";
import { node } from "./node/index.ts";
import { python } from "./python/index.ts";
import { rust } from "./rust/index.ts";

/** Checks are detected in this order, so fallbacks come last. */
export const ECOSYSTEMS: Ecosystem[] = [node, python, go, rust, maven, gradle, cmake, make];

/** The readers of the tools that an expanded command runs. */
export const findReaders = (expanded: string): ToolReader[] =>
  ECOSYSTEMS.flatMap(({ readers = [] }) => readers).filter(({ pattern }) => pattern.test(expanded));
