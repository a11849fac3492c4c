import type Anthropic from "@anthropic-ai/sdk";
import type { ModelRequest } from "../model.ts";

/** Every mark in a request gets the same lifetime, because the API refuses a long one after a short one. */
export const getCacheMark = ({ longCache }: ModelRequest): Anthropic.CacheControlEphemeral =>
  longCache ? { type: "ephemeral", ttl: "1h" } : { type: "ephemeral" };
