import { measureIdle } from "./support/idle.ts";

await measureIdle(1000, 10_000);
