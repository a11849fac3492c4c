import type { Ecosystem } from "../ecosystem.ts";
import { node } from "./node/index.ts";

export const ECOSYSTEMS: Ecosystem[] = [node];
