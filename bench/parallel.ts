// Eight independent subtasks, one at a time and all at once, against a scripted model with a fixed latency.

import { report } from "./support/report.ts";
import { withScratchProject } from "./support/scratch-project.ts";

const SUBTASKS = 8;
const RUNS = 3;

// The planner and the reviewer answer at once. Each worker takes two calls: one to write its file, and one to finish.
const scriptedModel = (latencyMs) => `async ({ messages, tools }) => {
  const subtasks = Array.from({ length: ${SUBTASKS} }, (_, id) => ({ id, title: "Write", instructions: "Write file-" + id }));
  if (tools.some(({ name }) => name === "submit_plan")) return { calls: [{ name: "submit_plan", args: { subtasks } }] };
  if (tools.some(({ name }) => name === "submit_review")) return { calls: [{ name: "submit_review", args: { approved: true } }] };

  await new Promise((resolve) => setTimeout(resolve, ${latencyMs}));
  const path = /Write (file-\\d+)/.exec(messages[0].text)[1];
  return messages.length > 1 ? { text: "Done." } : { calls: [{ name: "write_file", args: { path, content: "x" } }] };
}`;

const measure = (concurrency, latencyMs, runs) =>
  withScratchProject({ model: scriptedModel(latencyMs), settings: { concurrency } }, async ({ goal }) => {
    await goal("warm up the daemon", "--run", "touch a");
    const times = [];
    while (times.length < runs)
      times.push((await goal("write the files", "--plan", "always", "--until", "ls file-7", "--no-cache")).elapsedMs);
    return times.sort((a, b) => a - b)[runs >> 1];
  });

for (const [latencyMs, runs] of [
  [2000, 1],
  [0, RUNS],
]) {
  const [serialMs, parallelMs] = [await measure(1, latencyMs, runs), await measure(SUBTASKS, latencyMs, runs)];
  const name = `${SUBTASKS} subtasks at once, ${latencyMs} ms of latency`;
  report({ name, ours: parallelMs, beside: serialMs, against: "one at a time", unit: "ms", better: "lower" });
}
