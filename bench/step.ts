// The time from one request of the agent loop to the next, beside the bare SDK sending the very same requests.
import { fork } from "node:child_process";
import { once } from "node:events";
import OpenAI from "openai";
import { startInstantModel } from "./support/instant-model.ts";
import { median, report } from "./support/report.ts";
import { withScratchProject } from "./support/scratch-project.ts";

const STEP_NUMBERS = [10, 500];
/** A figure is the median of the steps this near to its place, over all runs. */
const WINDOW = 5;
const STEPS = Math.max(...STEP_NUMBERS) + WINDOW + 1;
const RUNS = 3;
const ALLOWED_MS = 5;

const line = (number) => `export const value${number} = compute(${number}, options);\n`;
const files = Object.fromEntries(Array.from({ length: 50 }, (_, number) => [`${number}.js`, line(number).repeat(20)]));
const CALLS = {
  read: (step) => ({ name: "read_file", args: { path: `${step % 50}.js` } }),
  edit: (step) => ({ name: "write_file", args: { path: `${step % 50}.js`, content: line(step).repeat(20) } }),
};

/** Runs in a process of its own, as the daemon does. */
async function sendBare({ url, last }) {
  const client = new OpenAI({ baseURL: url, apiKey: "none" });
  const body = JSON.parse(last);
  for (let step = 0; step <= STEPS; step++) {
    const messages = body.messages.slice(0, body.messages.length - 2 * (STEPS - step));
    for await (const _ of await client.chat.completions.create({ ...body, messages }));
  }
  process.send("sent");
}

async function compare() {
  let [script, arrivals, last] = [CALLS.read, [], ""];
  const model = await startInstantModel((body) => {
    const step = arrivals.push(performance.now()) - 1;
    if (step === STEPS) last = body;
    return step < STEPS ? script(step) : undefined;
  });
  const gapsOf = async (work) => {
    arrivals = [];
    const result = await work();
    if (arrivals.length <= STEPS)
      throw new Error(`It ended after ${arrivals.length} requests: ${JSON.stringify(result)}`);
    return arrivals.slice(1).map((time, step) => time - arrivals[step]);
  };

  const bare = fork(import.meta.filename, ["bare"]);
  const sendAgain = () => {
    bare.send({ url: model.url, last });
    return once(bare, "message");
  };
  await withScratchProject({ files }, async ({ goal, env }) => {
    Object.assign(env, model.env);
    const limits = ["--attempts", "1", "--max-steps", "1000", "--max-tool-calls", "1000", "--max-tokens", "1000000000"];

    for (const [kind, call] of Object.entries(CALLS)) {
      script = call;
      const [ours, beside] = [[], []];
      while (ours.length < RUNS) {
        ours.push(
          await gapsOf(() =>
            goal(`${kind} files, run ${ours.length}`, "--plan", "never", "--until", "false", ...limits),
          ),
        );
        beside.push(await gapsOf(sendAgain));
      }
      for (const place of STEP_NUMBERS) reportStep(`${kind}, step ${place}`, place, ours, beside);
    }
  }).finally(() => bare.kill());
}

function reportStep(name, place, ...sides) {
  const [ours, beside] = sides.map((runs) =>
    median(runs.flatMap((gaps) => gaps.slice(place - WINDOW, place + WINDOW))),
  );
  const [target, detail] = [(beside + ALLOWED_MS) / beside, { moreMs: Number((ours - beside).toFixed(1)) }];
  report({ name, ours, beside, against: "bare SDK call", unit: "ms", better: "lower", target, detail });
}

if (process.send) process.on("message", sendBare);
else await compare();
