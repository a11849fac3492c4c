// Fifty goals with recurring work, with the caches and without. The model is scripted, so this measures the caches alone.

import { report } from "./support/report.ts";
import { withScratchProject, writeFiles } from "./support/scratch-project.ts";

const ROUNDS = 10;
const WORDINGS = ["update the guide in", "please update the guide in", "Update the guide in the file"];

// The agent reads the file that its goal names and then writes it. The planner gives one subtask.
const model = `async ({ messages, tools }) => {
  const call = (name, args) => ({ calls: [{ name, args }] });
  const offers = (name) => tools.some((tool) => tool.name === name);
  const path = /# Goal\\n.*?(\\S+\\.txt)/.exec(messages[0].text)?.[1];
  if (offers("submit_review")) return call("submit_review", { approved: true });
  if (messages.length === 1) return call("read_file", { path });
  if (offers("submit_plan")) return call("submit_plan", { subtasks: [{ id: "a", title: "Write", instructions: "Write " + path }] });
  return messages.length === 3 ? call("write_file", { path, content: "good\\n" + "bad\\n".repeat(199) }) : { text: "Done." };
}`;

const names = ["guide", "notes", ...[0, 1, 2].map((n) => `broken-${n}`)];
for (let round = 0; round < ROUNDS; round++) names.push(`new-${round}-a`, `new-${round}-b`);
const files = Object.fromEntries(names.map((name) => [`${name}.txt`, "bad\n".repeat(200)]));

/** Three recurring goals and two that never come again. */
const goalsOf = (round) => [
  [`mend broken-${round % 3}.txt`, "--until", `grep -q good broken-${round % 3}.txt`],
  [`${WORDINGS[round % 3]} guide.txt`, "--plan", "always"],
  ["tidy notes.txt"],
  [`mend new-${round}-a.txt`, "--until", `grep -q good new-${round}-a.txt`],
  [`tidy new-${round}-b.txt`],
];

const measure = (flags) =>
  withScratchProject({ files, model }, async ({ goal, project, git }) => {
    const total = { modelCalls: 0, tokens: 0 };
    for (let round = 0; round < ROUNDS; round++) {
      // The project moves on every other round.
      if (round % 2 === 0) {
        writeFiles(project, { "CHANGES.md": `Round ${round}\n` });
        git("add", "--all");
        git("commit", "-qm", "Move on");
      }
      for (const args of goalsOf(round)) {
        const { status, message, usage } = await goal(...args, ...flags);
        if (status !== "done") throw new Error(`"${args[0]}" is ${status}: ${message}`);
        total.modelCalls += usage.modelCalls;
        total.tokens += usage.inputTokens + usage.outputTokens;
      }
    }
    const layers = Object.entries(await goal("cache")).map(([name, { hits, lookups }]) => [name, `${hits}/${lookups}`]);
    return { ...total, ...Object.fromEntries(layers) };
  });

const [cached, uncached] = [await measure([]), await measure(["--no-cache"])];
report({
  name: "50 scripted goals",
  ours: cached.tokens,
  beside: uncached.tokens,
  against: "--no-cache",
  unit: "tokens",
  better: "lower",
  detail: { cached, uncached, tokensSaved: Number((1 - cached.tokens / uncached.tokens).toFixed(3)) },
});
