import { measureIdle } from "./support/idle.ts";

await measureIdle(100, 400);
