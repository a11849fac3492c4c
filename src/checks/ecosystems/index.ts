import type { Ecosystem } from "../ecosystem.ts";

export const ECOSYSTEMS: Ecosystem[] = [];
