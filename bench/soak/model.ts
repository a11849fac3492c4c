// Plays every role from the request alone, so that a call which is made again gets the same reply.
import { call, hang, httpError, say, startModelServer } from "../../test/support/model-server/index.ts";
import { KINDS, PARTS } from "./kinds.ts";

const FAULTY_SHARE = 0.05;

const FAULTS = {
  429: () => httpError(429, "rate_limit_error", { "retry-after": "1" }),
  "long 429": () => httpError(429, "rate_limit_error", { "retry-after": "5" }),
  500: () => httpError(500, "api_error"),
  silence: hang,
  stall: (reply) => ({ ...reply, stall: true }),
  "dropped stream": (reply) => ({ ...reply, drop: true }),
  "short stream": (reply) => ({ ...reply, endEarly: true }),
};

const subtasks = PARTS.map((id, index) => ({
  id,
  title: `File ${id}`,
  instructions: `Write piece ${id}.`,
  depends_on: index === PARTS.length - 1 ? PARTS.slice(0, -1) : [],
}));

function replyTo({ tools, text, turn, body }, kind, name) {
  // The reviewer approves everything, so only the checks and the guard stand between a lie and "done".
  if (tools.includes("submit_review")) return call("submit_review", { approved: true, feedback: "" });
  if (tools.includes("submit_plan")) return call("submit_plan", { subtasks });
  if (tools.includes("submit_learnings"))
    return call("submit_learnings", { learnings: [{ text: "Files in out/ hold one line each.", tags: ["out"] }] });

  if (!tools.length) return say("Make the files");

  const part = /Write piece (\w)\./.exec(text)?.[1];
  const longestReply = body.max_tokens ?? body.max_completion_tokens ?? body.max_output_tokens;
  const isFirstAttempt = !/was rejected/.test(text);
  return KINDS[kind].work({ name, text, turn, part, longestReply, isFirstAttempt }) ?? say("Done.");
}

export async function startModel({ share, pick }) {
  const faults = {};
  /** Whole replies by job: what a provider would bill, whatever the daemon has booked. */
  const answers = new Map();
  const asked = new Map();

  const server = await startModelServer((request) => {
    // Only the number of requests is used, and a long run's would fill the memory.
    server.requests[server.requests.length - 1] = undefined;

    // Examples of other goals can come before the goal's own heading.
    const ownText = request.text.slice(Math.max(0, request.text.indexOf("# Goal\n")));
    const [, name, kind] = /file of job ((\w+)-\d+)/.exec(ownText);
    const reply = replyTo({ ...request, text: ownText }, kind, name);
    asked.set(name, (asked.get(name) ?? 0) + 1);

    const label = `${name} ${asked.get(name)}`;
    if (share(`faulty ${label}`) >= FAULTY_SHARE) {
      answers.set(name, (answers.get(name) ?? 0) + 1);
      return reply;
    }
    const fault = pick(`fault ${label}`, Object.keys(FAULTS));
    faults[fault] = (faults[fault] ?? 0) + 1;
    return FAULTS[fault](reply);
  });
  return { server, faults, answers };
}
