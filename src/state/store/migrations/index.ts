import { QUEUE } from "./01-queue.ts";
import { CACHE } from "./02-cache.ts";
import { MEMORY } from "./03-memory.ts";
import { OUTCOMES } from "./04-outcomes.ts";
import { EVALS } from "./05-evals.ts";
import { IMPROVE } from "./06-improve.ts";
import { NOTICES } from "./07-notices.ts";
import { FLEET } from "./08-fleet.ts";
import { APPLIED } from "./09-applied.ts";
import { EVAL_SPENDING } from "./10-eval-spending.ts";
import { SPENDING } from "./11-spending.ts";
import { EXPIRED_LEASES } from "./12-expired-leases.ts";
import { NEXT_STEPS } from "./13-next-steps.ts";
import { OUTCOME_RUNGS } from "./14-rungs.ts";
import { REUSE } from "./15-reuse.ts";
import { REVISIONS } from "./16-revisions.ts";
import { TRANSCRIPTS } from "./17-transcripts.ts";

/** Entry n takes the database from version n to n + 1. Released entries never change. */
export const MIGRATIONS = [
  QUEUE,
  CACHE,
  MEMORY,
  OUTCOMES,
  EVALS,
  IMPROVE,
  NOTICES,
  FLEET,
  APPLIED,
  EVAL_SPENDING,
  SPENDING,
  EXPIRED_LEASES,
  NEXT_STEPS,
  OUTCOME_RUNGS,
  REUSE,
  REVISIONS,
  TRANSCRIPTS,
];
